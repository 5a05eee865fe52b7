-- Threads that hold most of a question's words. A long paste holds nearly any word, so those in the title lead.
select topic_id, title, url, family, found.outcome, words_matched,
    solution_excerpt as excerpt, excerpt_code, solution_summary as summary, read_by
from search_threads(getvariable('question'), max_results := 300) as found
join topic_outcomes using (topic_id)
where 2 * words_matched >= len(list_distinct(split(substr(search_pattern(getvariable('question')), 5), '|')))
order by
    words_matched + 2 * len(list_distinct(regexp_extract_all(lower(title), search_pattern(getvariable('question'))))) desc,
    is_solved is not true, score desc, topic_id desc
limit getvariable('thread_limit')
