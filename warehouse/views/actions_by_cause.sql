-- One row per cause that an asker's error pins down and concrete action, as in action_summary.
-- Columns:
-- cause: The error's cause.
-- rank: Place among the actions of that cause, from 1, by worked_rate_low.
create view actions_by_cause as
select error as cause, * exclude (level, error)
from action_summary
where level = 'cause'
order by cause, rank;
