-- One row per fix mention, beside its post.
select fix_mentions.rowid as row_id, *, is_stated(rule_id) and is_stated(evidence) as shows_evidence
from fix_mentions
left join stored_posts() using (topic_id, post_number)
