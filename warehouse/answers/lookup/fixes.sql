-- The fixes that worked for each error, with examples from the closest topics. Those that worked for its very
-- signature come first; the family adds only kinds that are not among them.
with examples as (
    select
        place,
        level,
        fix,
        min_by({'topic_id': topic_id, 'url': post_url, 'excerpt': evidence}, closeness, 2) as examples
    from matches
    join topic_fixes using (topic_id)
    join (values ('signature'), ('family')) as levels (level) on if(level = 'signature', same_signature, same_family)
    where status = 'worked' and not is_other_vendor
    group by place, level, fix
)

select
    place, fix, fix_title as title, level as match, worked, failed, suggested,
    worked_rate_low, worked_rate_high, is_small_sample, examples
from examples
join fix_summary using (level, fix)
where error = (getvariable('errors')::json -> place ->> level)
qualify row_number() over (partition by place, fix order by level = 'signature' desc) = 1
order by place, fix = 'other_code_fix', level = 'signature' desc, rank
