-- Each part of a chunk is a range of a stored event of the chunk's day.
with parts as (
    select id, day, unnest(parts, recursive := true)
    from {{ ref('thread_chunks') }}
    where day between list_min($days) and list_max($days) and day in (select unnest($days))
),

sizes as (
    select id, day, length(text) as size from {{ ref('event_log') }} where day between list_min($days) and list_max($days)
)

select distinct p.id, p.day
from parts as p
left join sizes as e on e.id = p.event_id and e.day = p.day
where e.id is null or p.start < 0 or p.stop > e.size
