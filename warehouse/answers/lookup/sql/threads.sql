-- The closest solved topics of each error.
select
    place, topic_id, title, url, outcome,
    year(created_at) as year,
    if(same_signature, 'signature', 'family') as match,
    same_cause, same_environment, other_vendor, solution_post_number,
    link_to_post(url, solution_post_number) as solution_url,
    solution_excerpt as excerpt, excerpt_code,
    link_to_post(url, excerpt_post_number) as excerpt_url,
    solution_summary as summary, read_by
from matches
where is_solved
qualify row_number() over (partition by place order by closeness) <= getvariable('thread_limit')
order by place, closeness
