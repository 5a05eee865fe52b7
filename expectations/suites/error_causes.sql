-- One row per cause, beside its family.
select error_causes.rowid as row_id, *
from error_causes
left join (select distinct family as described_family from error_families) on described_family = family
