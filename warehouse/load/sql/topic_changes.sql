-- How each topic differs between the `old_` tables and those of this build.
with states as (
    select true as is_old, topic_id, title, accepted_post_number, gone_at from old_topics
    union all
    select false, topic_id, title, accepted_post_number, gone_at from topics
),

activity as (
    select is_old, topic_id, max(post_number) filter (where is_reply) as last_reply, max(updated_at) as updated_at
    from (
        select true as is_old, topic_id, post_number, is_reply, updated_at from old_posts
        union all
        select false, topic_id, post_number, is_reply, updated_at from posts
    )
    group by is_old, topic_id
),

outcomes as (
    select true as is_old, topic_id, outcome, is_solved, solution_post_number from old_topic_outcomes
    union all
    select false, topic_id, outcome, is_solved, solution_post_number from topic_outcomes
),

families as (
    select true as is_old, topic_id, family from old_error_mentions where is_main
    union all
    select false, topic_id, family from error_mentions where is_main
),

fixes as (
    select is_old, topic_id, bit_xor(distinct hash(fix)) as fixes
    from (
        select true as is_old, topic_id, fix from old_fix_mentions where status = 'worked'
        union all
        select false, topic_id, fix from fix_mentions where status = 'worked'
    )
    group by is_old, topic_id
),

versions as materialized (
    select
        is_old, topic_id, gone_at, is_solved, family,
        coalesce(last_reply, 0) as last_reply,
        hash(title, accepted_post_number, last_reply, updated_at) as words,
        hash(outcome, solution_post_number, fixes) as ending
    from states
    left join activity using (is_old, topic_id)
    left join outcomes using (is_old, topic_id)
    left join families using (is_old, topic_id)
    left join fixes using (is_old, topic_id)
),

compared as (
    select
        topic_id,
        was.is_old is null as "new",
        now.last_reply > was.last_reply as replied,
        now.is_solved and was.is_solved is not true and now.words <> was.words as solved,
        now.is_old is not null and was.is_old is not null and (
            now.family is distinct from was.family
            or (now.ending <> was.ending and solved is not true and (not replied or was.is_solved and not now.is_solved))
        ) as relabelled,
        was.is_old and was.gone_at is null and (now.is_old is null or now.gone_at is not null) as gone
    from (from versions where is_old) as was
    full join (from versions where not is_old) as now using (topic_id)
)

select change, list(topic_id order by topic_id)
from (unpivot compared on columns(* exclude (topic_id)) into name change value has_changed)
where has_changed
group by change
order by change
