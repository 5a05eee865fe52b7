-- One row per error mention, beside its post and the rules' descriptions.
select error_mentions.rowid as row_id, *,
    is_stated(signature) and is_stated(rule_id) and is_stated(evidence) as shows_evidence
from error_mentions
left join stored_posts() using (topic_id, post_number)
left join (select distinct family as described_family from error_families) on described_family = family
left join (select distinct cause as described_cause from error_causes) on described_cause = cause
