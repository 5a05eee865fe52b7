-- One row per signature that an asker reports and concrete action, as in action_summary.
-- Columns:
-- signature: The error's signature.
-- rank: Place among the actions of that signature, from 1, by worked_rate_low.
create view actions_by_signature as
select error as signature, * exclude (level, error)
from action_summary
where level = 'signature'
order by signature, rank;
