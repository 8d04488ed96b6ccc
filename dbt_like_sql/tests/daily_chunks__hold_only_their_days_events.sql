-- Each event of a daily chunk is stored, and is of that day.
select distinct c.id, c.day
from (
    select id, day, unnest(event_ids) as event_id
    from {{ ref('daily_chunks') }}
    where day between list_min($days) and list_max($days) and day in (select unnest($days))
) as c
anti join (select id, day from {{ ref('event_log') }} where day between list_min($days) and list_max($days)) as e
    on e.id = c.event_id and e.day = c.day
