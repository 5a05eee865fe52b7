-- One row per error of the log and topic, still on the forum, that opens with its cause, signature or family.
-- The variables `errors` and `environment` hold what the log says, as JSON.
create temporary table matches as
with errors as (
    select unnest(
        from_json(
            getvariable('errors'),
            '[{"place": "int", "family": "text", "signature": "text", "cause": "text", "vendor": "text",
               "rule_id": "text", "words": ["text"]}]'
        ),
        recursive := true
    )
),

mentions as (
    select
        place,
        topic_id,
        bool_or(theirs.signature = errors.signature) is true as same_signature,
        bool_or(theirs.cause = errors.cause) is true as same_cause,
        bool_or(is_main) as same_family,
        bool_or(is_main and theirs.signature = errors.signature) is true as same_main_error,
        bool_or(theirs.rule_id = errors.rule_id) as same_wording,
        same_cause or (same_signature and bool_or(is_specific(errors.signature))) as is_alike,
        bool_or(theirs.cause <> errors.cause) is true and not same_cause as is_other_cause,
        -- That family holds whatever fits no other, so sharing it says nothing.
        bool_or(family = 'other_gpu') and not (same_signature or same_cause) as is_unrelated,
        any_value(theirs.vendor) filter (where theirs.vendor <> errors.vendor) as other_vendor,
        other_vendor is not null as is_other_vendor,
        max(len(list_intersect(regexp_extract_all(lower(evidence), '[a-z]+'), words)) / len(words)) as words_shared
    from errors
    join error_mentions as theirs using (family)
    where is_by_asker and is_later_problem is not true
    group by place, topic_id
    -- The vendor is a guess, and the very message outweighs it.
    having same_signature or ((same_cause or same_family) and not is_other_vendor)
),

set_ups as (
    select
        topic_id,
        first(list_filter([
            case when gpu_model = (ours ->> 'gpu_model') then gpu_model end,
            case when minor_version(torch_version) = minor_version(ours ->> 'torch_version')
                then 'torch ' || minor_version(torch_version) end,
            case when minor_version(cuda_version) = minor_version(ours ->> 'cuda_version')
                then 'CUDA ' || minor_version(cuda_version) end,
            case when split_part(driver_version, '.', 1) = split_part(ours ->> 'driver_version', '.', 1)
                then 'driver ' || split_part(driver_version, '.', 1) end,
            case when gfx_target = (ours ->> 'gfx_target') then gfx_target end,
            case when rocm_version = (ours ->> 'rocm_version') then 'ROCm ' || rocm_version end,
            case when os = (ours ->> 'os') then os end
        ], lambda shared: shared is not null) order by post_number) as same_environment
    from environments, (select getvariable('environment')::json as ours)
    where is_asker
    group by topic_id
)

select
    place, topic_id, same_signature, same_cause, same_family, other_vendor, is_other_vendor, is_alike,
    not (is_other_cause or is_unrelated) as is_relevant,
    case when same_cause then 1 when same_signature then 2 else 3 end as distance,
    coalesce(same_environment, []) as same_environment,
    title, url, created_at, outcome, is_solved, solution_post_number, best_post_number, read_by,
    solution_excerpt, excerpt_post_number, excerpt_code, solution_summary,
    row_number() over (
        partition by place
        order by
            same_signature desc, is_other_vendor, same_cause desc, is_other_cause, same_main_error desc, same_family desc,
            coalesce(solution_excerpt, solution_summary) is null, same_wording desc, words_shared >= 0.8 desc,
            len(coalesce(same_environment, [])) desc, solved_probability < 0.8,
            solution_post_number is null, words_shared desc, outcome = 'accepted' desc, created_at desc, topic_id desc
    ) as closeness
from mentions
join topics using (topic_id)
join topic_outcomes using (topic_id)
left join set_ups using (topic_id)
where gone_at is null
