-- One row per action, beside its post and how its topic ended.
select fix_actions.rowid as row_id, *, is_stated(rule_id) and is_stated(evidence) as shows_evidence
from fix_actions
left join (select distinct topic_id, post_number, post_number as stored_post_number from posts)
    using (topic_id, post_number)
left join (select distinct topic_id, topic_id as solved_topic_id from topic_outcomes where is_solved) using (topic_id)
