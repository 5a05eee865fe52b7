-- The one row of snapshot, beside the time of checking. The made-up sample has no real age.
select snapshot.rowid as row_id, *, case when not is_sample then date_diff('day', as_of, checked_at) end as age_days
from snapshot
cross join gate
