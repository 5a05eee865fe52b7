-- One topic with its outcome and its posts, each post with its labels. No row if the topic is not stored.
with errors as (
    select post_number, list(error_mentions order by is_main desc, signature) as errors
    from error_mentions
    where topic_id = $topic_id
    group by post_number
),

set_ups as (
    select post_number, list(environments) as environments
    from environments
    where topic_id = $topic_id
    group by post_number
),

fixes as (
    select post_number, list(fix_mentions order by fix) as fixes
    from fix_mentions
    where topic_id = $topic_id
    group by post_number
),

actions as (
    select post_number, list(fix_actions order by action) as actions
    from fix_actions
    where topic_id = $topic_id
    group by post_number
),

diagnostics as (
    select post_number, list(diagnostic_mentions order by diagnostic) as diagnostics
    from diagnostic_mentions
    where topic_id = $topic_id
    group by post_number
),

labelled_posts as (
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
        coalesce(errors, []) as errors,
        coalesce(environments, []) as environments,
        coalesce(fixes, []) as fixes,
        coalesce(actions, []) as actions,
        coalesce(diagnostics, []) as diagnostics
    from posts
    left join errors using (post_number)
    left join set_ups using (post_number)
    left join fixes using (post_number)
    left join actions using (post_number)
    left join diagnostics using (post_number)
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
