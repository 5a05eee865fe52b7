-- One row per fix mention, beside its post.
select fix_mentions.rowid as row_id, *, is_stated(rule_id) and is_stated(evidence) as shows_evidence
from fix_mentions
left join (
    select topic_id, post_number, post_number as stored_post_number from posts
    union select topic_id, 1, 1 from topics  -- The title counts as post 1, even where that post is missing.
) using (topic_id, post_number)
