-- One row per run, kind of object, field and JSON type.
with layouts as (
    select distinct run_id, object, layout, objects, example_topic_id
    from field_counts
),

totals as (
    select run_id, object, sum(objects) as all_objects
    from layouts
    group by run_id, object
)

select
    run_id,
    object,
    field,
    type,
    sum(objects) as objects,
    all_objects,
    min(example_topic_id) as example_topic_id,
    (min((example_topic_id, example)))[2] as example
from field_counts
join totals using (run_id, object)
group by run_id, object, field, type, all_objects
