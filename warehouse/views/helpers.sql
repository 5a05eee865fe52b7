-- One row per person who replied to someone else's GPU-error topic: how far the solutions depend on a few
-- people. Someone who only says "me too" is here as well, with no solutions.
-- Columns:
-- rank: Place, from 1, by solutions.
-- user_id: The person. Deleted accounts cannot be told apart, and have no row.
-- username: Their user name.
-- is_staff: Whether they are a moderator or an administrator.
-- topics: Other people's GPU-error topics in which they replied.
-- solutions: Of those, topics whose solution they wrote.
-- accepted: Of those solutions, the accepted ones.
-- all_solutions: GPU-error topics whose solution someone other than the asker wrote, deleted accounts included.
-- share: solutions / all_solutions.
-- share_low: Lower end of the 95% Wilson interval of share.
-- share_high: Upper end of that interval.
-- cumulative_share: The share of this person and all ranked above.
-- is_small_sample: Whether all_solutions is below 30.
-- last_replied_at: Time of their latest reply in these topics.
-- example_url: Address of their newest solution that has not vanished.
create view helpers as
with people as (
    select
        user_id,
        count(distinct topic_id) as topics,
        count(*) filter (where is_solution) as solutions,
        count(*) filter (where is_solution and outcome = 'accepted') as accepted,
        (sum(count(*) filter (where is_solution)) over ())::bigint as all_solutions,
        max(created_at) as last_replied_at,
        max_by(link_to_post(url, post_number), topic_id) filter (where is_solution and not is_gone) as example_url
    from (
        select
            topic_id, user_id, posts.post_number, created_at, topic_errors.outcome, url, is_gone,
            posts.post_number = solution_post_number as is_solution
        from posts
        join topic_errors using (topic_id)
        join topic_outcomes using (topic_id)
        where is_reply and not posts.is_by_asker
    )
    group by user_id
)

select
    row_number() over best_first as rank,
    user_id, username, is_staff, topics, solutions, accepted, all_solutions,
    rate(solutions, all_solutions) as share,
    wilson_low(solutions, all_solutions) as share_low,
    wilson_high(solutions, all_solutions) as share_high,
    rate(sum(solutions) over best_first, all_solutions) as cumulative_share,
    is_small(all_solutions) as is_small_sample,
    last_replied_at, example_url
from people
left join users using (user_id)
where user_id is not null
window best_first as (order by solutions desc, topics desc, user_id)
order by rank;
