-- Memories whose evidence has been edited away. They stay published, and are offered for another look.
select m.id
from {{ ref('memories') }} as m
join {{ ref('locations') }} as l on l.event_id = m.event_id
where not exists (
        select 1 from {{ ref('events') }} as e
        where e.identity = l.identity and e.is_current and contains(e.text, m.quote)
    )
    and not exists (select 1 from {{ ref('evidence') }} as v where v.candidate_id = m.id)
