-- Every published memory has an approval of that very text which was never undone, and a quote that is in a
-- stored event.
select m.id
from {{ ref('memories') }} as m
where not exists (
        select 1 from {{ ref('decisions') }} as d
        where d.candidate_id = m.id and d.action in ('approve', 'correct') and d.text = m.text
            and d.id not in (select link_id from {{ ref('decisions') }} where action = 'undo')
    )
    or not exists (
        select 1 from {{ ref('event_log') }} as e
        where e.id = m.event_id and m.quote <> '' and contains(e.text, m.quote)
    )
