-- One row per kind of reason, with a few of its records. Those of the judged run come first.
with marked as (
    select
        *,
        run_id = (select run_id from runs order by started_at desc, run_id desc limit 1) as is_new
    from quarantine
),

ranked as (
    select
        *,
        row_number() over (partition by reason_code order by is_new desc, source, position) as place
    from marked
)

select
    reason_code,
    count(*) as records,
    count(*) filter (where is_new) as records_in_this_run,
    list(
        {
            'source': source,
            'position': position,
            'topic_id': ranked.topic_id,
            'url': coalesce(topics.url, (select max(forum_url) from snapshot) || '/t/' || ranked.topic_id),
            'json_path': left(json_path, 200),
            'reason': left(reason, 400),
            'run_id': run_id
        }
        order by place
    ) filter (where place <= 10) as examples
from ranked
left join topics on topics.topic_id = ranked.topic_id
group by reason_code
order by records_in_this_run desc, records desc, reason_code
