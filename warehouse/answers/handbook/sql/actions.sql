-- Each page's best actions and commonest dead ends. A family is too broad for one topic to say anything of it.
select
    pages.family, signature, action, worked, failed, suggested, failed > worked as is_dead_end,
    if(is_dead_end, coalesce(failed_url, example_url), example_url) as url, example_topic_id
from (select distinct family, signature from members) as pages
join action_summary
    on level = if(signature is null, 'family', 'signature') and error = coalesce(signature, pages.family)
where greatest(worked, failed) >= if(signature is null, 2, 1) and example_topic_id is not null
qualify row_number() over (
    partition by pages.family, signature, is_dead_end order by if(is_dead_end, worked - failed, 0), rank
) <= 8
order by if(is_dead_end, worked - failed, 0), rank
