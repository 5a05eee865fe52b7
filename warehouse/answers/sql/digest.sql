-- One row: what the run in the variable `run_id` changed or, without one, the latest run that did more than relabel.
with chosen as (
    select coalesce(getvariable('run_id'), arg_max(run_id, started_at)) as run_id
    from runs
    where run_id in (select run_id from topic_changes where change <> 'relabelled')
),

changes as materialized (
    select topic_id, change from topic_changes join chosen using (run_id)
),

gpu_changes as (
    select change, topic_id, {'topic_id': topic_id, 'title': title, 'url': url, 'family': family} as topic
    from changes
    join topic_errors using (topic_id)
    where not is_gone
),

-- These occur only in new topics, or in the last post of one that has just gained a reply.
new_signatures as (
    select signature, count(*) as mentions
    from error_mentions
    where not is_paraphrase
    group by signature
    having bool_and(
        topic_id in (select topic_id from changes where change = 'new')
        or (topic_id, post_number) in (
            select (topic_id, max(post_number)) from posts
            where topic_id in (select topic_id from changes where change = 'replied')
            group by topic_id
        )
    )
)

select
    (select run_id from chosen) as run_id,
    (
        select map_from_entries(list((change, topics) order by change))
        from (select change, count(*) as topics from changes group by change)
    ) as changes,
    (select count(*) from changes where change = 'new') = (select count(*) from topics) as is_first,
    count(*) filter (where change = 'new') as new_gpu_error_topics,
    count(*) filter (where change = 'solved') as solved_gpu_error_topics,
    coalesce(max_by(topic, topic_id, 10) filter (where change = 'new'), []) as newest,
    coalesce(max_by(topic, topic_id, 10) filter (where change = 'solved'), []) as newly_solved,
    (select coalesce(list(signature order by mentions desc, signature), []) from new_signatures) as new_signatures
from gpu_changes
