-- One row per stage, from the topics known to exist down to the solved GPU errors. GPU-error topics are counted
-- among all stored topics, complete or not, as in resolution_by_family.
-- Columns:
-- step: The stage's place, from 1.
-- stage: known, held, complete, gpu_error or solved.
-- topics: Topics at this stage.
-- out_of: The stage that this one is a part of.
-- share: topics / the topics of that stage. It is a count of this store, not an estimate.
-- description: What the stage counts.
create view corpus_funnel as
with counts as (
    select
        count(*) + (select count(*) from missing_topics) as known,
        count(*) as held,
        count(*) filter (where is_complete) as complete,
        count(family) as gpu_error,
        count(family) filter (where is_solved) as solved
    from topic_resolution
),

stages as (
    select
        unnest([1, 2, 3, 4, 5]) as step,
        unnest(['known', 'held', 'complete', 'gpu_error', 'solved']) as stage,
        unnest([known, held, complete, gpu_error, solved]) as topics,
        unnest([null, 'known', 'held', 'held', 'gpu_error']) as out_of,
        unnest([null, known, held, held, gpu_error]) as whole,
        unnest([
            'Stored, or named by a listing, link or suggestion',
            'In the store',
            'Stored with every post',
            'The asker reports a GPU error',
            'GPU-error topics solved, by an accepted answer or in words'
        ]) as description
    from counts
)

select step, stage, topics, out_of, rate(topics, whole) as share, description
from stages
order by step;
