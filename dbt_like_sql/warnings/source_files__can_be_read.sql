-- Every source is where it was added, and every file in it can be read.
select format(
    '{} source {} at {}, in {} file(s): {} {}', s.kind, s.id, s.path, count(distinct p.path), p.cause, coalesce(p.remedy, '')
) as id
from {{ ref('problems') }} as p
join {{ ref('sources') }} as s on s.id = p.source_id
group by s.kind, s.id, s.path, p.cause, p.remedy
order by 1
