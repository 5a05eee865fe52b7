-- The actions and the dead ends of each error: by cause, then signature, then family, and recent topics first.
-- A call is the same on any GPU. One topic that shares only the family is too little to go on.
with tried as (
    select
        place, distance, closeness, topic_id, action, kind, status,
        pow(0.5, date_diff('day', created_at, max(created_at) over (partition by place)) / 730) as freshness,
        {'topic_id': topic_id, 'url': link_to_post(url, post_number), 'excerpt': evidence} as example
    from matches
    join fix_actions using (topic_id)
    where is_relevant and (not is_other_vendor or kind = 'call')
    qualify row_number() over (
        partition by place, topic_id, action order by status = 'worked' desc, status = 'failed' desc, post_number
    ) = 1
),

counts as (
    select
        place,
        action,
        min(kind) as kind,
        count(*) filter (where status = 'worked') as worked,
        count(*) filter (where status = 'failed') as failed,
        count(*) filter (where status = 'suggested') as suggested,
        failed > worked as is_dead_end,
        if(is_dead_end, 'failed', 'worked') as telling_status
    from tried
    group by place, action
)

select
    place, action, counts.kind, worked, failed, suggested, is_dead_end,
    ['cause', 'signature', 'family'][min(distance)] as match,
    min_by(example, closeness, 2) as examples
from counts
join tried using (place, action)
where status = telling_status
group by all
having min(distance) < 3 or count(*) > 1
order by place, min(distance), round(sum(coalesce(freshness, 0)), 6) * abs(worked - failed + 0.1) / (worked + failed) desc, action
