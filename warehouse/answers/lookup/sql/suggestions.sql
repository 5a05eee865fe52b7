-- The advice in the closest unsolved topics of each error, which nobody has confirmed or refuted.
with advice as (
    select
        place, distance, closeness, topic_id, title, post_number,
        link_to_post(url, post_number) as url,
        evidence as excerpt
    from matches
    join fix_mentions using (topic_id)
    where not is_solved and is_relevant and not is_other_vendor and status = 'suggested'
        -- What stands by itself: not a few words, nor the rest of a sentence, nor the start of one.
        and regexp_matches(evidence, '\S+ \S+ \S|=|\(') and not regexp_matches(evidence, '(?i)^(and|or|but|then|to)\b|:$')
        and (fix <> 'other_code_fix' or read_by is not null)
    qualify row_number() over (
        partition by place, topic_id order by post_number = best_post_number desc, post_number, fix
    ) = 1
)

select place, topic_id, title, url, post_number, excerpt, ['cause', 'signature', 'family'][distance] as match
from advice
qualify row_number() over (partition by place order by closeness) <= least(3, getvariable('thread_limit'))
order by place, closeness
