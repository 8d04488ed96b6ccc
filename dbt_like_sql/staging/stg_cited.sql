-- All that a quote may stand in: events, and the commands that agents ran, each with its error.
select id, source, source_id, thread_id, ts, seen_at, role, author, text, locator, path, document, is_current,
    false as is_command, meta ->> 'skill' as skill
from {{ ref('events') }}
union all
select id, source, source_id, thread_id, ts, seen_at, 'assistant', source, concat_ws(chr(10), command, error), locator,
    path, null, true, true, null
from {{ ref('commands') }}
