-- One row per described set-up, beside its post.
select environments.rowid as row_id, *
from environments
left join stored_posts() using (topic_id, post_number)
