-- One row per topic that a listing, an internal link or a suggestion names and the store lacks. Some are
-- deleted or private. Being suggested says that a topic exists, and nothing about its relevance.
-- Columns:
-- title: Its title, as the listing, else a suggestion, else a link gives it. Untrusted text.
-- created_at: When it was opened, if a listing or a suggestion says.
-- is_listed: Whether a listing shows it.
-- linked_topics: Stored topics that link to it, or that it links to.
-- suggested_under: Stored topics under which it is suggested.
-- is_quarantined: Whether a record of it arrived and was rejected.
create view missing_topics as
with sightings as (
    select topic_id, 'listing' as seen_in, null as seen_from, title, category_id, created_at
    from listed_topics
    union all
    select suggested_topic_id, 'suggestion', topic_id, title, category_id, created_at
    from suggested_topics
    union all
    select target_topic_id, 'link', topic_id, title, null, null
    from links
    where target_topic_id is not null
),

lacking as (
    select
        topic_id,
        coalesce(
            min(title) filter (where seen_in = 'listing'),
            min(title) filter (where seen_in = 'suggestion'),
            min(title)
        ) as title,
        coalesce(min(category_id) filter (where seen_in = 'listing'), min(category_id)) as category_id,
        min(created_at) as created_at,
        bool_or(seen_in = 'listing') as is_listed,
        count(distinct seen_from) filter (where seen_in = 'link') as linked_topics,
        count(distinct seen_from) filter (where seen_in = 'suggestion') as suggested_under
    from sightings
    anti join topics using (topic_id)
    group by topic_id
)

select
    topic_id,
    title,
    link_to_topic(topic_id) as url,
    category_id,
    created_at,
    is_listed,
    linked_topics,
    suggested_under,
    topic_id in (select topic_id from quarantine where topic_id is not null) as is_quarantined
from lacking
order by topic_id;
