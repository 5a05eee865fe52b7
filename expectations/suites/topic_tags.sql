-- One row per tag of a topic, beside that topic.
select topic_tags.rowid as row_id, *
from topic_tags
left join (select distinct topic_id as stored_topic_id from topics) on stored_topic_id = topic_id
