-- Each event is stored once, and is known to lie in exactly one place.
select e.id, any_value(e.day) as day
from {{ ref('event_log') }} as e
left join {{ ref('locations') }} as l on l.event_id = e.id
where e.day between list_min($days) and list_max($days) and e.day in (select unnest($days))
group by e.id
having count(*) > 1 or count(l.event_id) = 0
