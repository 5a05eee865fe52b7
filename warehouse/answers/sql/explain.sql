-- One topic with its outcome and its posts, each post with its labels. No row if the topic is not stored.
with labelled_posts as (
    select
        post_number,
        username,
        strftime(created_at, '%Y-%m-%d %H:%M') as written_at,
        reply_to_post_number,
        like_count,
        is_by_asker,
        is_staff,
        is_reply,
        is_hidden,
        is_withdrawn,
        image_count,
        text,
        array(select errors from error_mentions as errors where topic_id = $topic_id
            and post_number = posts.post_number order by is_main desc, signature) as errors,
        array(select set_ups from environments as set_ups where topic_id = $topic_id
            and post_number = posts.post_number) as environments,
        array(select fixes from fix_mentions as fixes where topic_id = $topic_id
            and post_number = posts.post_number order by fix) as fixes,
        array(select actions from fix_actions as actions where topic_id = $topic_id
            and post_number = posts.post_number order by action) as actions,
        array(select steps from diagnostic_mentions as steps where topic_id = $topic_id
            and post_number = posts.post_number order by diagnostic) as diagnostics
    from posts
    where topic_id = $topic_id
)

select
    topic_id,
    forum,
    forum_topic_id,
    title,
    url,
    is_complete,
    posts_held,
    posts_expected,
    strftime(gone_at, '%Y-%m-%d') as gone_on,
    topic_outcomes as outcome,
    (select coalesce(list(labelled_posts order by post_number), []) from labelled_posts) as posts
from topics
join topic_outcomes using (topic_id)
where topic_id = $topic_id
