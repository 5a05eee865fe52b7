-- The commonest error families, for a run's closing summary.
select family, topics, solved, solved_rate, solved_rate_low, solved_rate_high
from resolution_by_family
order by topics desc, family
limit 8
