-- One row per mention of a diagnostic step, beside its post and the rules' descriptions.
select diagnostic_mentions.rowid as row_id, *, is_stated(rule_id) and is_stated(evidence) as shows_evidence
from diagnostic_mentions
left join stored_posts() using (topic_id, post_number)
left join (select distinct remedy as described_diagnostic from remedies where kind = 'diagnostic')
    on described_diagnostic = diagnostic
