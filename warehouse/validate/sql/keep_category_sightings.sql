-- One row per category: its newest sighting, or of undated ones the fullest.
from category_sightings
qualify row_number() over (
    partition by category_id
    order by listed_at desc nulls last, topic_count desc nulls last, category_sightings
) = 1
