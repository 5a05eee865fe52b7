-- Always one row: the sizes of the tables, beside what was counted on the way to them.
select 0 as row_id,
    max(topics_archived) as topics_archived, (select count(*) from topics) as topic_rows,
    max(posts_merged) as posts_merged, (select count(*) from posts) as post_rows
from snapshot
