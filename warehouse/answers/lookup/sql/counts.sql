select
    place,
    count(*) filter (where same_signature) as signature_topics,
    count(*) filter (where same_signature and is_solved) as signature_solved,
    count(*) filter (where same_family) as family_topics,
    count(*) filter (where same_family and is_solved) as family_solved
from matches
group by place
