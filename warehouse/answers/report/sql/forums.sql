-- What each forum holds, and so whether its figures compare with another's.
select
    forum,
    count(*) as stored,
    count(*) filter (where is_solved) as solved,
    count(accepted_post_number) > 0 as has_accepted_answers,
    avg((is_solved is null)::int) as unknown_share,
    list(distinct read_by order by read_by) filter (where read_by is not null) as models,
    min(created_at) as first_asked_at,
    max(created_at) as last_asked_at
from topics
join topic_outcomes using (topic_id)
group by forum
