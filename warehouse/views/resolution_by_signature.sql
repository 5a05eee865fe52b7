-- One row per error signature: how often and how fast its topics get solved. A topic counts under its main error.
-- Columns:
-- example: The error as it stands in the example topic. Untrusted text.
-- example_topic_id: The newest topic with this error, preferring one that is still on the forum and solved.
-- example_url: Address of the post there that reports the error; NULL if the topic has vanished.
create view resolution_by_signature as
with examples as (
    select
        error_mentions.family,
        error_mentions.signature,
        evidence as example,
        topic_id as example_topic_id,
        case when not is_gone then link_to_post(url, post_number) end as example_url
    from error_mentions
    join topic_resolution using (topic_id)
    where is_main
    qualify row_number() over (
        partition by error_mentions.family, error_mentions.signature
        order by is_gone, is_solved is true desc, asked_at desc, topic_id desc
    ) = 1
)

select
    signature, family, topics, accepted, solved, solved_rate, solved_rate_low, solved_rate_high,
    "unknown", inferred, accepted_rate, accepted_rate_low, accepted_rate_high,
    observed_1d, solved_1d, solved_1d_rate, solved_1d_low, solved_1d_high,
    observed_7d, solved_7d, solved_7d_rate, solved_7d_low, solved_7d_high,
    observed_30d, solved_30d, solved_30d_rate, solved_30d_low, solved_30d_high,
    is_small_sample, first_seen, last_seen, example, example_topic_id, example_url, expected_solved_rate
from resolution_summary
join examples using (family, signature)
where level = 'signature'
order by topics desc, family, signature;
