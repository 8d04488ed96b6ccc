-- Windows of one thread on one day: twelve of the owner's turns in an agent session, or forty messages between
-- pauses elsewhere. Windows count from the start, so an appended message changes only the last. The two messages
-- before a window are its context, unless six hours lie between.
with messages as (
    select
        id, source, thread_id, day, ts, seq, channel, role,
        length(text) as size,
        ts - lag(ts) over thread as pause,
        lag(id, 1) over thread as previous_id,
        case when ts - lag(ts, 2) over thread <= interval 6 hours then lag(id, 2) over thread end as earlier_id
    from {{ ref('events') }}
    where day between list_min($days) - 1 and list_max($days)
        and day in (select unnest($days) union select unnest($days) - 1)
        and is_current and document is null and source_id is not null
    window thread as (partition by source, thread_id order by ts, seq)
),

stretches as (
    select
        *,
        count(*) filter (channel = 'note' or (channel <> 'agent' and pause > interval 2 hours))
            over (partition by source, thread_id, day order by ts, seq) as stretch
    from messages
    where day in (select unnest($days))
),

windows as (
    select
        *,
        case
            when channel = 'agent' then greatest(count(*) filter (role = 'owner') over so_far - 1, 0) // 12
            else (row_number() over so_far - 1) // 40
        end as number
    from stretches
    window so_far as (partition by source, thread_id, day, stretch order by ts, seq)
)

select
    md5(string_agg(id, '' order by ts, seq))[:16] as id,
    day,
    case first(channel order by ts, seq) when 'agent' then 'session' when 'note' then 'note' else 'thread' end as kind,
    source,
    thread_id,
    list({'event_id': id, 'start': 0, 'stop': size} order by ts, seq) as parts,
    first(
        case
            when channel = 'note' or pause is null or pause > interval 6 hours then []
            when earlier_id is null then [previous_id]
            else [earlier_id, previous_id]
        end
        order by ts, seq
    ) as context_ids
from windows
group by source, thread_id, day, stretch, number
order by day desc
