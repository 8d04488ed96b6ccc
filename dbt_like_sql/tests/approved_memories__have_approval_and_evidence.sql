-- Every published memory has an approval of that very text which was never undone, and a quote that is in a
-- stored event or command.
select m.id
from {{ ref('memories') }} as m
where not exists (
        select 1 from {{ ref('decisions') }} as d
        where d.candidate_id = m.id and d.action in ('approve', 'correct') and d.text = m.text
            and d.id not in (select link_id from {{ ref('decisions') }} where action = 'undo')
    )
    or m.quote = ''
    or not (
        exists (select 1 from {{ ref('event_log') }} as e where e.id = m.event_id and contains(e.text, m.quote))
        or exists (
            select 1 from {{ ref('command_log') }} as c
            where c.id = m.event_id and (contains(c.command, m.quote) or contains(c.error, m.quote))
        )
    )
