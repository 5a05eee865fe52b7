-- One row per user, beside their posts.
select rowid as row_id, *, (select count(*) from posts where posts.user_id = users.user_id) as post_rows
from users
