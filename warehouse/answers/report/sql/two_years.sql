-- Topics by family in the 12 months up to the newest topic, and in the 12 before. The other topics have no family.
with dated as (
    select family, asked_at > max(asked_at) over () - interval 1 year as is_recent
    from topic_resolution
    qualify asked_at > max(asked_at) over () - interval 2 year
)

select family, count(*) filter (where is_recent) as recent, count(*) filter (where not is_recent) as earlier
from dated
group by family
