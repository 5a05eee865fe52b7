-- One row per category, beside its parent.
select categories.rowid as row_id, *
from categories
left join (select distinct category_id as listed_category_id from categories)
    on listed_category_id = parent_category_id
