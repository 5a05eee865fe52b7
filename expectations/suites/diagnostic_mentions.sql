-- One row per mention of a diagnostic step, beside its post and the rules' descriptions.
select diagnostic_mentions.rowid as row_id, *, is_stated(rule_id) and is_stated(evidence) as shows_evidence
from diagnostic_mentions
left join (
    select topic_id, post_number, post_number as stored_post_number from posts
    union select topic_id, 1, 1 from topics  -- The title counts as post 1, even where that post is missing.
) using (topic_id, post_number)
left join (select distinct remedy as described_diagnostic from remedies where kind = 'diagnostic')
    on described_diagnostic = diagnostic
