-- One row per changed field, beside the run that is being judged if it saw the change. Older ones are no news.
select schema_drift.rowid as row_id, *, replace(change, '_', ' ') as change_in_words
from schema_drift
left join (select run_id as judged_run_id from runs order by started_at desc, run_id desc limit 1)
    on judged_run_id = run_id
