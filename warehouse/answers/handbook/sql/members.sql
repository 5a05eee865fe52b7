-- One row per page and topic. A family's page, whose signature is NULL, has the topics with a main error of that
-- family; a signature's page has all whose asker reports it.
create temporary table members as
with mentions as (
    select *, is_main and post_number = 1 as is_subject
    from error_mentions
    where is_by_asker and topic_id in (select topic_id from topics)
),

pages as (
    select family, null as signature, topic_id, cause, evidence, vendor, is_paraphrase, is_subject
    from mentions
    where is_main
    union all (
        select distinct on (signature, topic_id)
            family, signature, topic_id, cause, evidence, vendor, is_paraphrase, is_subject
        from mentions
        where not is_paraphrase
        order by signature, topic_id, post_number
    )
)

select
    pages.*, title, url, created_at, outcome, is_solved, solved_probability, solution_excerpt,
    link_to_post(url, coalesce(excerpt_post_number, solution_post_number)) as solution_url,
    gone_at is not null as is_gone
from pages
join topics using (topic_id)
join topic_outcomes using (topic_id)
qualify signature is null or count(*) over (partition by signature) >= getvariable('least_topics')
