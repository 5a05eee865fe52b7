-- One row per described set-up, beside its post.
select environments.rowid as row_id, *
from environments
left join (
    select topic_id, post_number, post_number as stored_post_number from posts
    union select topic_id, 1, 1 from topics  -- The title counts as post 1, even where that post is missing.
) using (topic_id, post_number)
