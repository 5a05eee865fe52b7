-- One row for all topics and one for GPU-error topics: how the reader fares on this very forum. It reads each
-- complete topic with an accepted answer as if nothing were accepted. No row if there is no such topic.
-- Columns:
-- scope: all, or gpu_error.
-- topics: Complete topics whose accepted answer is a reply that is stored.
-- words_solved: Of those, topics whose words alone say that they were solved.
-- words_solved_rate: words_solved / topics. Many askers accept an answer without a word, so this is less than the
--   reader's recall.
-- words_solved_low: Lower end of its 95% Wilson interval.
-- words_solved_high: Upper end of that interval.
-- choices: Of the topics, those with two replies or more, where the reader has a choice to make.
-- best_is_accepted: Of those, topics whose best post by the words is the accepted one.
-- best_is_accepted_rate: best_is_accepted / choices; NULL if there are none.
-- best_is_accepted_low: Lower end of its 95% Wilson interval.
-- best_is_accepted_high: Upper end of that interval.
create view label_check as
with checked as (
    select
        unnest(case when topic_id in (select topic_id from error_mentions where is_main)
            then ['all', 'gpu_error'] else ['all'] end) as scope,
        words_say_solved,
        len(replies) > 1 as has_choice,
        words_best_post_number = accepted_post_number as is_hit
    from topics
    join topic_outcomes using (topic_id)
    join (select topic_id, list(post_number) as replies from posts where is_reply group by topic_id) using (topic_id)
    where words_say_solved is not null and is_complete and list_contains(replies, accepted_post_number)
),

counts as (
    select
        scope,
        count(*) as topics,
        count(*) filter (where words_say_solved) as words_solved,
        count(*) filter (where has_choice) as choices,
        count(*) filter (where has_choice and is_hit) as best_is_accepted
    from checked
    group by scope
)

select
    scope,
    topics,
    words_solved,
    rate(words_solved, topics) as words_solved_rate,
    wilson_low(words_solved, topics) as words_solved_low,
    wilson_high(words_solved, topics) as words_solved_high,
    choices,
    best_is_accepted,
    rate(best_is_accepted, choices) as best_is_accepted_rate,
    wilson_low(best_is_accepted, choices) as best_is_accepted_low,
    wilson_high(best_is_accepted, choices) as best_is_accepted_high,
    is_small(choices) as is_small_sample
from counts
order by scope;
