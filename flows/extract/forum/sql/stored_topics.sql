-- One row per stored topic, with what a listing can be compared with.
with tag_lists as (
    select topic_id, list(tag) as tags
    from topic_tags
    group by topic_id
)

select
    topics.topic_id,
    -- The fields of TopicState.
    {
        posts_count: topics.posts_count,
        highest_post_number: topics.highest_post_number,
        last_posted_at: topics.last_posted_at,
        is_solved: topics.accepted_post_number is not null,
        like_count: topics.like_count,
        title: topics.title,
        category_id: topics.category_id,
        is_closed: topics.is_closed,
        tags: coalesce(tag_lists.tags, [])
    } as state,
    -- The other fields of StoredTopic.
    {
        fetched_at: topics.fetched_at,
        is_complete: topics.is_complete,
        gone_at: topics.gone_at,
        is_unlisted: topics.is_visible is false,
        was_listed: listed_topics.topic_id is not null
    } as facts
from topics
left join tag_lists using (topic_id)
left join listed_topics using (topic_id);
