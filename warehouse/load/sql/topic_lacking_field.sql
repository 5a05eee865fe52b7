-- One topic in which a run's objects lack a field.
select min(example_topic_id)
from field_counts
where run_id = $run_id
    and object = $object
    and layout not in (select layout from field_counts where field = $field)
