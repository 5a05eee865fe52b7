-- One row per record of each topic that must be flattened: those with a new record, and those that share a post with one.
with arrived as (
    select distinct topic_id
    from new_records
    where verdict = 'topic'
),

shared_posts as (
    select
        post_id,
        arg_max(topic_id, (dated_at, updated_at, topic_id)) as owner_id,
        bool_or(topic_id in (from arrived)) as is_affected
    from claims
    where post_id in (select post_id from claims group by post_id having count(*) > 1)
    group by post_id
),

sharing_topics as (
    select
        topic_id,
        list(post_id) filter (where topic_id <> owner_id) as moved_away,
        bool_or(is_affected) as is_affected
    from claims
    join shared_posts using (post_id)
    group by topic_id
),

wanted as (
    from records
    where verdict = 'topic'
        and (topic_id in (from arrived) or topic_id in (select topic_id from sharing_topics where is_affected))
),

batches as (
    select
        topic_id,
        -- Neighbours in the archive share a batch, so that a frame is unpacked less often.
        (sum(sum(size_bytes)) over (order by max((segment, frame_offset)), topic_id) - sum(size_bytes))
            // getvariable('batch_bytes') as batch
    from wanted
    group by topic_id
)

select batch, topic_id, segment, frame_offset, input_id, record_number, fetched_at, moved_away
from wanted
join batches using (topic_id)
left join sharing_topics using (topic_id)
