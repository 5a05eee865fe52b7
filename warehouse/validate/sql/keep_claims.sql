-- One row per post and topic that has claimed it: only the newest claim can decide anything.
from claims
qualify row_number() over (partition by post_id, topic_id order by dated_at desc, updated_at desc, is_first_post) = 1
