-- One row per GPU-error topic and concrete action, with the post that is its strongest evidence: worked outranks
-- failed, which outranks suggested.
-- Columns:
-- status: worked, failed or suggested.
-- evidence: The line that names the action. Untrusted text.
-- is_gone: Whether the topic has vanished from the forum.
create view topic_actions as
select
    topic_id, family, action, kind, status, post_number, fix_actions.evidence,
    link_to_post(url, post_number) as post_url,
    gone_at is not null as is_gone
from fix_actions
join topics using (topic_id)
join (select topic_id, family from error_mentions where is_main) using (topic_id)
qualify row_number() over (
    partition by topic_id, action order by status = 'worked' desc, status = 'failed' desc, post_number
) = 1;
