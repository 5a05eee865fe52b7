-- Text that no forum user wrote. A name that occurs in it is an ordinary word, however small the store.
select concat_ws(' ', title, explanation, first_steps) from error_families
union all
select concat_ws(' ', explanation, first_steps) from error_causes
union all
select title from remedies
union all
select forum_url from snapshot where forum_url is not null
