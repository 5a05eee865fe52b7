-- The advice in the closest unsolved topics of each error, which nobody has confirmed or refuted.
with advice as (
    select
        place, distance, closeness, topic_id, title, post_number,
        link_to_post(url, post_number) as url,
        evidence as excerpt
    from matches
    join fix_mentions using (topic_id)
    where not is_solved and is_relevant and not is_other_vendor and status = 'suggested'
    qualify row_number() over (
        partition by place, topic_id order by post_number = best_post_number desc, post_number, fix
    ) = 1
)

select place, topic_id, title, url, post_number, excerpt, ['cause', 'signature', 'family'][distance] as match
from advice
qualify row_number() over (partition by place order by closeness) <= least(3, getvariable('thread_limit'))
order by place, closeness
