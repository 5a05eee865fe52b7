-- One row per outcome, beside its topic and any post that it cites and the store lacks.
with missing as (
    select topic_id, min(post_number) as missing_post_number
    from (
        select topic_id, unnest([solution_post_number, best_post_number, success_post_number]) as post_number
        from topic_outcomes
    )
    inner join topics using (topic_id)
    anti join posts using (topic_id, post_number)
    -- The forum's accepted answer is believed even if that post is not stored.
    where post_number is distinct from accepted_post_number
    group by topic_id
)

select topic_outcomes.rowid as row_id, *,
    (outcome = 'accepted') = (accepted_post_number is not null) as agrees_with_accepted_answer,
    -- ExpectColumnPairValuesToBeInSet would say this, but loops in Python: 3 s for 60,000 topics.
    is_solved is not distinct from case
        when outcome <> 'unknown' then outcome in ('accepted', 'confirmed', 'self_solved', 'community_confirmed')
    end as is_solved_follows_outcome,
    is_stated(rule_id) and is_stated(evidence) as shows_evidence
from topic_outcomes
left join missing using (topic_id)
left join (select distinct on (topic_id) topic_id as stored_topic_id, accepted_post_number from topics)
    on stored_topic_id = topic_id
