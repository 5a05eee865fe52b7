-- What the store holds, and what had to be left out of the figures.
select
    count(*) as stored,
    min(asked_at) as first_asked_at,
    max(asked_at) as last_asked_at,
    count(family) filter (where not is_timed) as untimed,
    count(family) filter (where is_gone) as gone,
    (select count(*) from quarantine) as quarantined,
    (
        select count(*) from topic_outcomes
        where has_screenshot_only_error and topic_id in (select topic_id from topics)
            and topic_id not in (select topic_id from error_mentions where is_main)
    ) as screenshot_only
from topic_resolution
