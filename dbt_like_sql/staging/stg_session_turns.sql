-- The turns of some agent sessions on some days: what was asked, the reply that ended it, and how much the agent wrote
-- on the way. Turn 0 is what the agent did before the day's first prompt. Of a long day, the largest turns and the last.
with messages as (
    select
        e.day, e.source_id, e.thread_id, e.role, strlen(e.text) as size,
        {'event_id': e.id, 'text': e.own_text[:1500], 'locator': e.locator} as said,
        row_number() over so_far as place,
        count(*) filter (e.role = 'owner') over so_far as turn
    from {{ ref('events') }} as e
    semi join (
        select unnest($sessions::json::struct(day date, source_id text, thread_id text)[], recursive := true)
    ) as wanted using (day, source_id, thread_id)
    where e.day between $first and $last and e.channel = 'agent' and e.is_current
        and e.role in ('owner', 'assistant') and e.text <> ''
    window so_far as (partition by e.day, e.source_id, e.thread_id order by e.ts, e.seq)
)

select
    day, source_id, thread_id, turn,
    any_value(said) filter (role = 'owner') as prompt,
    arg_max(said, place) filter (role = 'assistant') as reply,
    sum(size)::bigint as size
from messages
group by day, source_id, thread_id, turn
qualify turn = max(turn) over (partition by day, source_id, thread_id)
    or row_number() over (partition by day, source_id, thread_id order by sum(size) desc, turn) <= 40
order by turn
