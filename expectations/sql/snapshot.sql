-- What built the tables.
select forum_url, as_of, rules_version, software_version, is_sample
from snapshot
limit 1
