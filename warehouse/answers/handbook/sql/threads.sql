-- Each page's surest and newest solved threads, and its newest open ones. Where the error only came up along the way,
-- the solution may be for something else.
select
    family, signature, topic_id, title, is_solved, created_at, solution_excerpt,
    coalesce(solution_url, url) as url,
    row_number() over (
        partition by family, signature, is_solved
        order by solution_excerpt is null, not is_subject, is_solved and solved_probability < 0.8, is_paraphrase,
            created_at desc, topic_id
    ) as place
from members
where not is_gone and (is_solved or topic_id in (select topic_id from open_threads))
qualify place <= if(is_solved, 8, 5)
order by place
