-- One row per error family and quarter in which any stored topic was asked, zeros included. The share is of all
-- stored topics, so that a growing forum does not look like a growing error. It means little if the store holds a
-- selection of the forum: check coverage.
-- Columns:
-- topics: Topics of the quarter whose main error is of this family.
-- all_topics: All stored topics of the quarter, GPU-related or not.
-- share: topics / all_topics.
-- share_low: Lower end of the 95% Wilson interval of share.
-- share_high: Upper end of that interval.
-- share_year_before: The share in the same quarter of the year before; NULL if no topic of then is stored.
-- is_rising: Whether share_low is above the upper end of the interval of a year before.
-- coverage: all_topics / the topics known to date from the quarter, missing_topics included. Without a full
--   listing it is an upper bound.
-- is_partial: Whether the quarter was still running at the snapshot's as_of; NULL if that is unknown.
-- is_small_sample: Whether all_topics is below 30.
create view error_trends as
with dated as (
    select date_trunc('quarter', asked_at)::date as quarter, family
    from topic_resolution
    where asked_at is not null
),

quarters as (
    select quarter, count(*) as all_topics from dated group by quarter
),

hits as (
    select quarter, family, count(*) as hits from dated where family is not null group by quarter, family
),

gaps as (
    select date_trunc('quarter', created_at)::date as quarter, count(*) as missing
    from missing_topics
    group by quarter
),

shares as (
    select
        quarter,
        family,
        coalesce(hits, 0) as topics,
        all_topics,
        rate(topics, all_topics) as share,
        wilson_low(topics, all_topics) as share_low,
        wilson_high(topics, all_topics) as share_high,
        rate(all_topics, all_topics + coalesce(missing, 0)) as coverage
    from quarters
    cross join (select distinct family from hits)
    left join hits using (quarter, family)
    left join gaps using (quarter)
)

select
    quarter, family, topics, all_topics, share, share_low, share_high,
    max(share) over year_before as share_year_before,
    share_low > max(share_high) over year_before as is_rising,
    coverage,
    quarter + interval 3 month > (select max(as_of) from snapshot) as is_partial,
    is_small(all_topics) as is_small_sample
from shares
window year_before as (
    partition by family, month(quarter) order by year(quarter) range between 1 preceding and 1 preceding
)
order by quarter, family;
