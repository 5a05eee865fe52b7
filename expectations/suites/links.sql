-- One row per link, beside its post.
select links.rowid as row_id, *
from links
left join (select distinct post_id, topic_id, post_id as stored_post_id from posts) using (post_id, topic_id)
