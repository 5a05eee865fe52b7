-- One row per topic whose newest reply from this forum was quarantined.
-- A damaged copy in a dump does not count: the forum's own may be sound.
select
    quarantine.topic_id,
    max(runs.started_at) as tried_at
from quarantine
inner join runs using (run_id)
left join topics using (topic_id)
where quarantine.topic_id is not null
  and quarantine.source = $forum
  and (not coalesce(topics.is_complete, false) or coalesce(topics.fetched_at < runs.started_at, true))
group by quarantine.topic_id;
