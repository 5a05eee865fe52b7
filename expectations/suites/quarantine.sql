-- One row per rejected record, beside its input.
select quarantine.rowid as row_id, *, is_stated(reason) and is_stated(reason_code) as gives_a_reason
from quarantine
left join (select distinct input_id as listed_input_id from inputs) on listed_input_id = input_id
