-- One row per pair of topics that claim the same posts, with nothing to show that those were moved.
select topic_id, owner_id, count(*) as posts
from shared_posts
where is_disputed and is_affected
group by topic_id, owner_id
order by topic_id, owner_id
