-- The head of the queue, with the counts of all of it.
select
    *,
    count(*) over () as all_open,
    count(*) filter (where waiting_on = 'helper') over () as all_waiting_on_helper,
    count(*) filter (where waiting_on = 'helper' and days_since_last_post <= 30) over () as all_recent
from open_threads
order by rank
limit 50
