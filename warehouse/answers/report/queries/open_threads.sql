-- The first open threads overall and of each family, with the counts of all of them. Those of the last 30 days lead.
with queue as (
    select
        * replace (row_number() over (
            order by (days_since_last_post <= 30) is not true, days_since_last_post <= 30 and waiting_on = 'asker',
                last_activity_at desc, rank
        ) as rank),
        count(*) over () as all_open,
        count(*) filter (where waiting_on = 'helper') over () as all_waiting_on_helper,
        count(*) filter (where days_since_last_post <= 30) over () as all_recent,
        count(*) over (partition by family) as family_open
    from open_threads
)

select *
from queue
qualify rank <= 8 or row_number() over (partition by family order by rank) <= 3
order by rank
