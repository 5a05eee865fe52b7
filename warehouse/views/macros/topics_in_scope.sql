-- The rows of topics that were created from one day to another, both included, in a category (its
-- id, name or slug) or one under it, and with a tag. What is NULL does not narrow them.
create macro topics_in_scope(first_day, last_day, category_name, tag_name) as table
with recursive chosen_categories (category_id) as (
    select unnest(list_append(coalesce(list(category_id), []), try_cast(category_name::varchar as bigint)))
    from categories
    where lower(category_name::varchar) in (lower(name), lower(slug))
    union
    select categories.category_id
    from categories
    join chosen_categories on parent_category_id = chosen_categories.category_id
)

select *
from main.topics
where (first_day is null or created_at::date >= first_day::date)
    and (last_day is null or created_at::date <= last_day::date)
    and (category_name is null or category_id in (select category_id from chosen_categories))
    and (tag_name is null or topic_id in (
        select topic_id from topic_tags where lower(topic_tags.tag) = lower(tag_name::varchar)
    ));
