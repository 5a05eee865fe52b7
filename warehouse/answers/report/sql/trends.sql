-- Each family's share of all topics, by quarter over the last five years; by year over the last ten where quarters
-- are too thin to show anything but noise. A period with under 30 topics is left out.
with trends as materialized (
    select *, date_diff('quarter', quarter, max(quarter) over ()) as quarters_ago from error_trends
),

grain as (
    select median(all_topics) < 200 and count(distinct year(quarter)) >= 3 as is_yearly
    from trends
    where quarters_ago < 20
)

select
    family,
    is_yearly,
    case when is_yearly then date_trunc('year', quarter)::date else quarter end as period,
    sum(topics)::bigint as topics,
    sum(all_topics)::bigint as all_topics
from trends, grain
group by family, is_yearly, period
having not is_small(sum(all_topics)) and min(quarters_ago) < case when is_yearly then 40 else 20 end
order by family, period
