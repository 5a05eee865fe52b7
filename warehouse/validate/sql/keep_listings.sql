-- One row per topic and state in which it was listed, so that nightly listings do not pile up.
from listings
qualify row_number() over (
    partition by topic_id, posts_count, highest_post_number, last_posted_at, has_accepted_answer
    order by listed_at desc nulls last, bumped_at desc nulls last, views desc nulls last, listings
) = 1
