-- What the suites' queries may use besides the tables. All of it lasts only as long as the connection.
-- The queries join distinct keys, so that a fault in one table cannot multiply the rows of another.

-- Larger joins spill to disk, so memory stays level as the forum grows.
set memory_limit = '256MB';
set threads = 2;

create temp table gate (checked_at timestamp, accept_rejections boolean);
create temp table parquet (
    table_name varchar, fault varchar, duckdb_rows bigint, duckdb_hash varchar,
    parquet_rows bigint, parquet_hash varchar
);

-- The title counts as post 1, even where that post is missing.
create temp macro stored_posts() as table
select topic_id, post_number, post_number as stored_post_number from posts union select topic_id, 1, 1 from topics;

-- These two serve checks that count a row once however many of its columns fail, which no expectation class does.
-- Forums import mailing lists far older than Discourse. A dump's capture time is good to a day or so.
create temp macro is_plausible(moment) as
    moment is null or moment between timestamp '1990-01-01' and (select checked_at + interval 2 day from gate);
create temp macro is_stated(words) as coalesce(trim(words) <> '', false);
