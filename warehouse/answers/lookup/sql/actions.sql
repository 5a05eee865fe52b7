-- The actions and the dead ends of each error: by cause, then signature, then family, and recent topics first.
-- A call is the same on any GPU.
with tried as (
    select
        place, distance, closeness, is_alike, same_signature, same_cause, as_close, topic_id, action, kind, status,
        pow(0.5, date_diff('day', created_at, newest) / 730) as freshness,
        {'topic_id': topic_id, 'url': post_url, 'excerpt': evidence, 'code': code, 'rule_id': rule_id} as example,
        min(distance) filter (where status <> 'suggested') over (partition by place, action) as level,
        [same_cause, same_signature, true][level] as is_counted
    from (
        select *, count(*) over (partition by place order by distance) as as_close,
            max(created_at) over (partition by place) as newest
        from matches
    )
    join topic_actions using (topic_id)
    where is_relevant and (not is_other_vendor or is_alike or kind = 'call') and (hazard is null or status = 'failed')
),

-- Only the topics at the closest level that has tried it, so that the counts are of what `match` says.
counts as (
    select
        place,
        action,
        min(kind) as kind,
        count(*) filter (where is_counted and status = 'worked') as worked,
        count(*) filter (where is_counted and status = 'failed') as failed,
        count(*) filter (where is_counted and status = 'suggested') as suggested,
        failed > worked as is_dead_end,
        if(is_dead_end, 'failed', 'worked') as telling_status
    from tried
    group by place, action
)

select
    place, action, counts.kind, worked, failed, suggested, is_dead_end,
    ['cause', 'signature', 'family'][min(distance)] as match,
    min_by(example, closeness, 2) as examples,
    round(sum(coalesce(freshness, 0)) filter (where is_counted) * greatest(worked, failed) / (worked + failed), 6) as strength
from counts
join tried using (place, action)
where status = telling_status
group by place, action, counts.kind, worked, failed, suggested, is_dead_end
-- One topic is enough only if it is close, if it stands out, and if what it installs is for this message
-- and not years old.
having count(*) > 1 or (
    min(distance) < 3
    and (min(as_close) < 10 or (bool_or(is_alike) and not is_dead_end))
    and (counts.kind not in ('package', 'command') or (bool_or(same_signature) and max(freshness) >= 0.35))
)
order by place, min(distance), strength desc, action
