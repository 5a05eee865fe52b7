-- The kinds of fix that worked more than once for each page.
select pages.family, signature, fix_title, worked, failed
from (select distinct family, signature from members) as pages
join fix_summary on level = if(signature is null, 'family', 'signature') and error = coalesce(signature, pages.family)
where worked > 1 and fix <> 'other_code_fix'
qualify row_number() over (partition by pages.family, signature order by worked desc, rank) <= 4
order by worked desc, rank
