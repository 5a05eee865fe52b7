-- One row per code block, beside its post.
select code_blocks.rowid as row_id, *, position >= 1 and line_count >= 0 as counts_are_in_range
from code_blocks
left join (select distinct post_id, topic_id, post_number, post_id as stored_post_id from posts)
    using (post_id, topic_id, post_number)
