-- Accounts for every record. `journal_inputs` holds what was counted on arrival; the ledger, the rest.
-- A file that grows shows its bad lines again, and completes its half-written one. Neither counts twice.
create temp table outdated as
with files as (
    select input_id, source, row_number() over () as arrival
    from journal_inputs
    where not regexp_matches(source, '^https?://')
),

placed as (from records join files using (input_id))

select distinct bad.input_id, bad.record_number
from placed as bad
join placed as other using (source, member, position, byte_offset)
where bad.verdict = 'rejected'
    and other.input_id <> bad.input_id
    and (
        (other.arrival < bad.arrival
            and (other.size_bytes, other.reason) = (bad.size_bytes, bad.reason)
            and other.topic_id is not distinct from bad.topic_id)
        or (bad.reason like 'The record is cut off%'
            and (other.reason_code is distinct from 'damaged' or other.size_bytes > bad.size_bytes)
            -- Any two files have a first record, so there only the topic shows that it is the same one.
            and coalesce(bad.topic_id = other.topic_id, position > 1))
    );

insert into inputs by name
with verdicts as (
    select
        input_id,
        count(*) filter (where verdict in ('topic', 'reference') and superseded.topic_id is null) as loaded,
        count(superseded.topic_id) + count(outdated.record_number) as superseded,
        count(*) filter (where verdict = 'skipped') as skipped,
        count(*) filter (where verdict = 'rejected' and outdated.record_number is null) as quarantined
    from records
    left join superseded using (input_id, record_number)
    left join outdated using (input_id, record_number)
    group by input_id
)

select
    journal_inputs.* replace (
        coalesce(loaded, 0) as records_loaded,
        coalesce(superseded, 0) as records_superseded,
        coalesce(skipped, 0) as records_skipped,
        coalesce(quarantined, 0) as records_quarantined
    )
from journal_inputs
left join verdicts using (input_id)
order by source;

insert into quarantine by name
select
    inputs.source || if(member = '', '', '!' || member) as source,
    position,
    topic_id,
    reason,
    reason_code,
    json_path,
    byte_offset,
    input_id,
    record_number,
    run_id
from records
join inputs using (input_id)
anti join outdated using (input_id, record_number)
where verdict = 'rejected'
order by inputs.source, record_number;
