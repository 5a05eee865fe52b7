-- One flat row per topic, for notebooks. The columns up to time_to_first_response_hours bear the names used by the
-- study behind the cuda-error-resolution-analysis dataset. Features of the question are NULL without post 1.
-- Columns:
-- created_at: When the topic was opened.
-- views: Page views. They grow with age.
-- reply_count: Its posts less one, as the forum counts them, stored or not; NULL if that is unknown.
-- like_count: Likes on all of its posts.
-- is_cuda_related: Whether the topic is about GPUs at all, with or without an error.
-- has_code_block: Whether the question holds a code block or inline code of its own.
-- code_block_count: Code blocks of the question's own.
-- question_length: Characters of the question's own words and code.
-- has_error_trace: Whether the question holds a traceback or error message of any kind.
-- has_accepted_answer: Whether an answer is accepted.
-- is_resolved: The same as has_accepted_answer. is_solved also counts success told in words.
-- hour_of_day: The hour of created_at in UTC, 0 to 23.
-- day_of_week: The English name of its day in UTC.
-- time_to_resolution_hours: Hours to the accepted post; NULL if there is none, or if it is not stored.
-- time_to_first_response_hours: Hours to another person's first regular post, as in topic_resolution.
-- is_gpu_error: Whether the asker reports a GPU error of some family.
-- family: The family of the asker's main error; NULL if the asker reports no GPU error.
-- hours_to_solution: Hours to the solution, accepted or not, as in topic_resolution.
-- is_timed: Whether it can enter survival analysis, as in topic_resolution.
create view topic_features as
with questions as (
    select topic_id, has_code, length(text) as question_length, coalesce(blocks, 0) as code_block_count
    from posts
    left join (select post_id, count(*) as blocks from code_blocks where post_number = 1 group by post_id)
        using (post_id)
    where post_number = 1
)

select
    topic_id,
    topics.title,
    topics.category_id,
    created_at,
    topics.views,
    coalesce(posts_count, posts_expected) - 1 as reply_count,
    like_count,
    case when family is not null or is_gpu_related then true when question_length is not null then false end
        as is_cuda_related,
    has_code as has_code_block,
    code_block_count,
    question_length,
    case when question_length is not null then has_error_trace end as has_error_trace,
    accepted_post_number is not null as has_accepted_answer,
    accepted_post_number is not null as is_resolved,
    hour(created_at) as hour_of_day,
    dayname(created_at) as day_of_week,
    case when solved_post_number = accepted_post_number then hours_to_solution end as time_to_resolution_hours,
    hours_to_first_reply as time_to_first_response_hours,
    family is not null as is_gpu_error,
    family,
    resolution.outcome,
    resolution.is_solved,
    hours_to_solution,
    hours_observed,
    topics.is_complete,
    is_timed,
    resolution.solved_probability
from topics
join topic_resolution as resolution using (topic_id)
left join topic_outcomes using (topic_id)
left join questions using (topic_id)
order by topic_id;
