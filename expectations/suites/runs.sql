-- One row per run. Rejections and drift are set for the latest alone, beside the last run that published.
with measured as (
    select rowid as row_id, *,
        row_number() over (order by started_at desc, run_id desc) as recency,
        records_read - records_skipped - records_private as forum_records,
        records_quarantined / nullif(forum_records, 0) as rejected_share,
        gpu_error_topics / nullif(topics, 0) as gpu_share,
        other_gpu_topics / nullif(gpu_error_topics, 0) as other_gpu_share
    from runs
),

previous as (
    select columns(*) as 'previous_\0' from measured
    where status = 'published' and recency > 1 order by recency limit 1
)

-- The minimum counts keep a handful of records from passing for a trend.
select *,
    command = 'run' and not accept_rejections as is_new_input,
    case when recency = 1 then records_quarantined end as rejections,
    case when recency = 1 then least(finished_at, checked_at) end as ended_at,
    case when rejections > 20 and is_new_input then rejected_share end as blocking_rejected_share,
    case when rejections > 20 and not is_new_input then rejected_share end as admitted_rejected_share,
    case when rejections <= 20 or rejected_share <= 0.05 then rejections end as few_rejections,
    case when rejections >= 5 then rejected_share - previous_rejected_share end as rejected_share_change,
    case when abs(topics - previous_topics) > 20 then (topics - previous_topics) / nullif(previous_topics, 0) end
        as topic_growth,
    case when abs(posts - previous_posts) > 100 then (posts - previous_posts) / nullif(previous_posts, 0) end
        as post_growth,
    case when least(topics, previous_topics) >= 100 then gpu_share - previous_gpu_share end as gpu_share_change,
    case when least(gpu_error_topics, previous_gpu_error_topics) >= 50
        then other_gpu_share - previous_other_gpu_share
    end as other_gpu_share_change
from measured
cross join gate
left join previous on recency = 1
