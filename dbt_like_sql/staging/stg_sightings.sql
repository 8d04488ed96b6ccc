-- Where each lesson was seen. Only a sighting whose quote is in what it cites gets through, and a habit rests on
-- the owner's words alone.
with cited as (
    select g.*, e.source, e.source_id, e.thread_id, e.path, e.locator, e.ts, e.seen_at, e.text
    from {{ ref('sightings') }} as g
    join {{ ref('lessons') }} as l on l.id = g.lesson_id and l.type = 'habit'
    join {{ ref('events') }} as e on e.id = g.event_id
    where e.role = 'owner' and e.is_current and contains(e.text, g.quote)
)

select
    c.lesson_id, c.position, c.event_id, c.quote, c.is_fix, c.source, c.source_id, c.thread_id, c.path, c.locator,
    c.text[greatest(instr(c.text, c.quote) - 240, 1):instr(c.text, c.quote) + length(c.quote) + 239] as context,
    least(c.ts, c.seen_at) as said_at,
    c.seen_at,
    coalesce(s.private, false) as is_private
from cited as c
join {{ ref('sources') }} as s on s.id = c.source_id
where c.quote <> '' and s.removed_at is null and not s.search_only
