-- With no earlier tables to compare, a topic is new if only input that was never published holds it.
select 'new', list(topic_id order by topic_id)
from topics
where topic_id not in (
    select topic_id from records where verdict = 'topic' and input_id not in (select unnest($pending::text[]))
)
having count(*) > 0
