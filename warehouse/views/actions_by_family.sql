-- One row per main error family and concrete action, as in action_summary.
-- Columns:
-- family: The error's family.
-- rank: Place among the actions of that family, from 1, by worked_rate_low.
create view actions_by_family as
select error as family, * exclude (level, error)
from action_summary
where level = 'family'
order by family, rank;
