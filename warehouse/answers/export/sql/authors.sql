-- One row per person and name that they have gone by, oldest first, so that a reused name ends with its last holder.
-- Deleted accounts, which have a name and no id, come last.
with sightings as (
    select user_id, username, display_name, topic_id, created_at from posts
    union all
    select user_id, username, display_name, null, last_posted_at from users
    union all
    select asker_id, null, null, topic_id, created_at from topics
)

select
    user_id,
    username,
    display_name,
    list(distinct topic_id) filter (where topic_id is not null) as topics
from sightings
where user_id >= 0 or (user_id is null and coalesce(nullif(username, ''), display_name, '') <> '')
group by user_id, username, display_name
order by user_id is null, max(created_at)
