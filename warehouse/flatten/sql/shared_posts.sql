-- One row per topic and post that it shares with another topic. The post goes to the newest claim.
create temp table shared_posts as
with newest as (
    select topic_id, max(dated_at) as newest_at
    from claims
    group by topic_id
)

select
    post_id,
    topic_id,
    arg_max(topic_id, (dated_at, updated_at, topic_id)) over post as owner_id,
    -- Within a day either record may be the older one, and Discourse copies a first post rather than move it.
    topic_id <> owner_id and dated_at = newest_at
        and (is_first_post or dated_at >= max(dated_at) over post - interval 1 day) as is_disputed,
    bool_or(topic_id in (select topic_id from new_records where verdict = 'topic')) over post as is_affected
from claims
join newest using (topic_id)
where post_id in (select post_id from claims group by post_id having count(*) > 1)
window post as (partition by post_id)
