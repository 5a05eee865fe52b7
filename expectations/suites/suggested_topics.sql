-- One row per suggestion, beside the topic under which it appeared.
select suggested_topics.rowid as row_id, *
from suggested_topics
left join (select distinct topic_id as stored_topic_id from topics) on stored_topic_id = topic_id
