-- Where each lesson was seen. Only a sighting whose quote is in what it cites gets through: the owner's own message
-- for a habit, and a command for the others.
select
    g.*, l.type, c.source, c.source_id, c.thread_id, c.path, c.locator, c.seen_at,
    concat(c.skill || ' ',
        c.text[greatest(instr(c.text, g.quote) - 240, 1):instr(c.text, g.quote) + length(g.quote) + 239]) as context,
    least(c.ts, c.seen_at) as said_at,
    coalesce(s.private, false) as is_private
from {{ ref('sightings') }} as g
join {{ ref('lessons') }} as l on l.id = g.lesson_id
join {{ ref('stg_cited') }} as c on c.id = g.event_id
join {{ ref('sources') }} as s on s.id = c.source_id
where g.quote <> '' and contains(c.text, g.quote) and c.is_current and s.removed_at is null and not s.search_only
    and case l.type when 'habit' then c.role = 'owner' else c.is_command end
