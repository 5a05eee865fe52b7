-- Who read the topics: the built-in reader, whose name is NULL, and each language model.
select read_by as name, count(*) as topics, count(family) as gpu_topics
from topic_resolution
join topic_outcomes using (topic_id)
group by read_by
order by read_by nulls first
