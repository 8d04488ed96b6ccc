-- The busiest threads of each day, with the owner's first few messages in each. It reads no text, and nothing in it
-- depends on the order in which events were read.
with threads as (
    select
        e.day,
        e.source,
        e.thread_id,
        count(*) as size,
        count(*) filter (e.role = 'owner') as own,
        arg_min(e.id, (e.ts, e.id)) as first_id,
        arg_min(e.id, (e.ts, e.id), 4) filter (e.role = 'owner') as own_ids
    from (select unnest(event_ids) as id from {{ ref('daily_chunks') }} where day in (select unnest($days))) as c
    join {{ ref('events') }} as e using (id)
    where e.day between list_min($days) and list_max($days) and e.role <> 'machine'
    group by all
)

select
    day,
    source,
    size,
    coalesce(own_ids, [first_id]) as event_ids,
    sum(size) over (partition by day)::integer as day_size,
    count(*) over (partition by day) as day_threads,
    row_number() over (partition by day order by own desc, size desc, source, thread_id) as place
from threads
qualify place <= 8
order by day, place
