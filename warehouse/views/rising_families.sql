-- One row per error family whose share of the topics of the last 30 days, up to the newest topic, is clearly above
-- its share in the 180 days before: it has three topics or more, and the 95% intervals do not overlap.
-- Columns:
-- topics: Its topics in those 30 days.
-- share: Their share of all topics of those days.
-- share_before: Its share in the 180 days before.
create view rising_families as
with dated as (
    select topic_id, created_at > max(created_at) over () - interval 30 day as is_recent
    from topics
    qualify created_at > max(created_at) over () - interval 210 day
),

counts as (
    select
        family,
        count(*) filter (where is_recent) as topics,
        count(*) filter (where not is_recent) as topics_before,
        (select count(*) from dated where is_recent) as all_topics,
        (select count(*) from dated where not is_recent) as all_before
    from dated
    join error_mentions using (topic_id)
    where is_main
    group by family
)

select family, topics, rate(topics, all_topics) as share, rate(topics_before, all_before) as share_before
from counts
where topics >= 3 and wilson_low(topics, all_topics) > wilson_high(topics_before, all_before)
order by share - share_before desc, family;
