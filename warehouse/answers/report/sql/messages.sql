-- The five printed messages with the most unsolved topics: the cause that their output most often pins down, the
-- fix that most often worked, and the most viewed questions that are still unsolved.
with members as materialized (
    select topic_resolution.*
    from topic_resolution
    join error_mentions using (topic_id)
    where is_main and not is_paraphrase
),

messages as (
    select
        family,
        signature,
        count(*) as topics,
        count(*) filter (where not is_solved) as unresolved,
        count(*) filter (where outcome = 'unanswered') as unanswered,
        list({'topic_id': topic_id, 'title': title, 'url': url} order by views desc, topic_id desc)
            filter (where not is_solved and not is_gone)[:2] as questions
    from members
    group by family, signature
    having unresolved > 0
    order by count(*) * wilson_low(unresolved, count(*)) desc, count(*) desc, family, signature
    limit 5
),

causes as (
    select members.family, signature, explanation as cause_explanation, count(*) as cause_topics
    from members
    join error_causes using (cause)
    group by members.family, signature, explanation
    qualify row_number() over (partition by members.family, signature order by cause_topics desc, explanation) = 1
),

fixes as (
    select family, signature, coalesce(remedies.title, fix) as fix_title, count(*) as fix_topics
    from members
    join (select topic_id, fix from topic_fixes where status = 'worked' and fix != 'other_code_fix') using (topic_id)
    left join remedies on remedy = fix and kind = 'fix'
    group by family, signature, fix_title
    qualify row_number() over (partition by family, signature order by fix_topics desc, fix_title) = 1
)

select *
from messages
left join causes using (family, signature)
left join fixes using (family, signature)
order by topics * wilson_low(unresolved, topics) desc, topics desc, family, signature
