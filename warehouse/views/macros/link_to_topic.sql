-- The address of a topic, stored or not, from its id; NULL until the store knows its forum.
create macro link_to_topic(id) as (select rtrim(max(forum_url), '/') from snapshot) || '/t/' || id;
