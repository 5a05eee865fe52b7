-- The latest runs, newest first. The first is the one that was judged.
select
    run_id,
    started_at,
    finished_at,
    status,
    command,
    sources,
    message,
    is_forgotten,
    records_read,
    records_loaded,
    records_superseded,
    records_skipped,
    records_private,
    records_quarantined,
    records_quarantined / nullif(records_read - records_skipped - records_private, 0) as rejected_share,
    topics,
    posts,
    gpu_error_topics,
    gpu_error_topics / nullif(topics, 0) as gpu_error_share,
    other_gpu_topics / nullif(gpu_error_topics, 0) as other_gpu_share
from runs
order by started_at desc, run_id desc
limit 30
