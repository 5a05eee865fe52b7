-- One row per topic seen in a listing.
select rowid as row_id, *,
    is_plausible(created_at) and is_plausible(last_posted_at) and is_plausible(listed_at) as dates_are_plausible
from listed_topics
