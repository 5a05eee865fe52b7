-- One row per post, beside its topic, its author, the question and the post that it replies to.
select posts.rowid as row_id, *,
    least(like_count, reply_count, quote_count, incoming_link_count, reads, 0) as lowest_count,
    is_plausible(created_at) and is_plausible(updated_at) as dates_are_plausible,
    case when post_number > 1 then epoch(created_at) - epoch(asked_at) end as seconds_after_question,
    date_diff('second', created_at, updated_at) as seconds_to_update
from posts
left join (select topic_id, min(created_at) as asked_at from posts where post_number = 1 group by topic_id)
    using (topic_id)
left join (select distinct topic_id as stored_topic_id from topics) on stored_topic_id = topic_id
left join (select distinct user_id as listed_user_id from users) on listed_user_id = user_id
left join (select distinct topic_id as target_topic_id, post_number as stored_post_number from posts)
    on target_topic_id = topic_id and stored_post_number = reply_to_post_number
