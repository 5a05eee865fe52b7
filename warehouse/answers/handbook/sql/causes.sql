-- The causes that each page's topics pin down, commonest first.
select members.family, signature, cause, explanation, first_steps, count(*) as topics
from members
join error_causes using (cause)
group by all
order by topics desc, cause
