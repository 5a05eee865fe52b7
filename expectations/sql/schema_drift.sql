-- The latest changes in the shape of the input; within a run, those that can empty a column come first.
select
    run_id,
    left(json_path, 200) as json_path,
    change,
    expected_type,
    found_type,
    occurrences,
    example_topic_id,
    topics.url as example_url,
    left(example, 200) as example,
    first_seen,
    count(*) over () as changes_in_all
from schema_drift
left join topics on topics.topic_id = schema_drift.example_topic_id
order by first_seen desc, change = 'appeared', occurrences desc, json_path
limit 100
