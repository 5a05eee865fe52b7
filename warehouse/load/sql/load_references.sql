insert into listed_topics by name
from listings
qualify row_number() over (
    partition by topic_id
    order by coalesce(listed_at, bumped_at, last_posted_at) desc nulls last, views desc nulls last, listings
) = 1;

insert into categories by name
select * exclude (listed_at)
from category_sightings;

insert into users by name
with authors as (
    select
        user_id,
        -- A struct, since arg_max would pass over a NULL for an older value.
        arg_max({username: username, display_name: display_name, trust_level: trust_level, is_staff: is_staff},
            (created_at, post_id)) as latest,
        count(*) as posts,
        min(created_at) as first_posted_at,
        max(created_at) as last_posted_at
    from posts
    where user_id is not null
    group by user_id
)

select user_id, latest.*, posts, first_posted_at, last_posted_at
from authors
order by user_id;
