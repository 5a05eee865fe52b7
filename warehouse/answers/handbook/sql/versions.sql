-- The commonest versions and GPUs that each page's askers state.
with stated as (
    select distinct family, signature, topic_id, unnest([
        {'place': 1, 'part': 'PyTorch', 'version': minor_version(torch_version)},
        {'place': 2, 'part': 'CUDA', 'version': minor_version(cuda_version)},
        {'place': 3, 'part': 'ROCm', 'version': rocm_version},
        {'place': 4, 'part': 'NVIDIA driver', 'version': split_part(driver_version, '.', 1)},
        {'place': 5, 'part': 'GPU', 'version': coalesce(gpu_model, gfx_target)}
    ], recursive := true)
    from members
    join environments using (topic_id)
    where is_asker
),

counts as (
    select family, signature, place, part, version, count(*) as topics
    from stated
    where version <> ''
    group by all
)

select family, signature, part, list(version || ' (' || topics || ')' order by topics desc, version desc)[:6] as versions
from counts
group by family, signature, place, part
order by place
