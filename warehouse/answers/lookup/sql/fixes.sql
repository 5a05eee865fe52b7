-- The fixes that worked for each error no less often than they failed, with examples from the closest topics.
-- Those that worked for its very signature come first; the family adds only kinds that are not among them.
with examples as (
    select
        place,
        level,
        fix,
        count(read_by) filter (where status = 'worked') as worked_in_readings,
        count(read_by) filter (where status = 'failed') as failed_in_readings,
        min_by({'topic_id': topic_id, 'url': post_url, 'excerpt': evidence}, (read_by is null, closeness), 2)
            filter (where status = 'worked') as examples
    from matches
    join topic_fixes using (topic_id)
    join (values ('signature'), ('family')) as levels (level) on if(level = 'signature', same_signature, same_family)
    where is_alike or not is_other_vendor
    group by place, level, fix
)

select
    place, fix, fix_title as title, level as match, worked, failed, suggested,
    worked_rate_low, worked_rate_high, is_small_sample, examples, worked_in_readings, failed_in_readings
from examples
join fix_summary using (level, fix)
where error = (getvariable('errors')::json -> place ->> level) and examples is not null and worked >= failed
qualify row_number() over (partition by place, fix order by level = 'signature' desc) = 1
order by place, fix = 'other_code_fix', level = 'signature' desc, rank
