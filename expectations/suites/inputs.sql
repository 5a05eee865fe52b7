-- One row per input, beside its rejected records and its run.
select inputs.rowid as row_id, *,
    records_loaded + records_superseded + records_skipped + records_private + records_quarantined
        as records_accounted_for,
    (select count(*) from quarantine where quarantine.input_id = inputs.input_id) as quarantine_rows,
    least(records_loaded, records_superseded, records_skipped, records_private, records_quarantined, size_bytes)
        as lowest_count
from inputs
left join (select distinct run_id as listed_run_id from runs) on listed_run_id = run_id
