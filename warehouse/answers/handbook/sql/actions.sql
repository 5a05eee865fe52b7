-- Each page's best actions and commonest dead ends. One topic is enough only on a small or a specific page.
select
    pages.family, signature, action, worked, failed, suggested, failed > worked as is_dead_end,
    if(is_dead_end, coalesce(failed_url, example_url), example_url) as url, example_topic_id
from (select family, signature, count(*) as members from members group by all) as pages
join action_summary
    on level = if(signature is null, 'family', 'signature') and error = coalesce(signature, pages.family)
where example_topic_id is not null and greatest(worked, failed) >= case
    when signature is not null and (members < 10 or (is_specific(signature) and not is_dead_end)) then 1
    else 2
end
qualify row_number() over (
    partition by pages.family, signature, is_dead_end order by if(is_dead_end, worked - failed, 0), rank
) <= 8
order by if(is_dead_end, worked - failed, 0), rank
