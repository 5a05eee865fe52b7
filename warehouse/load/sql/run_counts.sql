-- One row: the counts of the run under way, over the inputs that it brings.
select
    coalesce(sum(records_read), 0) as records_read,
    coalesce(sum(records_loaded), 0) as records_loaded,
    coalesce(sum(records_superseded), 0) as records_superseded,
    coalesce(sum(records_skipped), 0) as records_skipped,
    coalesce(sum(records_private), 0) as records_private,
    coalesce(sum(records_quarantined), 0) as records_quarantined,
    (select count(*) from topics) as topics,
    (select count(*) from posts) as posts,
    (select count(*) from error_mentions where is_main) as gpu_error_topics,
    (select count(*) from error_mentions where is_main and family = 'other_gpu') as other_gpu_topics
from inputs
where input_id in (select unnest($judged::varchar[]))
