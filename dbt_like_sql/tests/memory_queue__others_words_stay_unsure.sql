-- No pending claim that rests on someone else's words is confident enough to skip review.
select q.id
from {{ ref('memory_queue') }} as q
join {{ ref('events') }} as e on e.id = q.event_id
where q.status = 'pending' and q.origin <> 'synthesis' and e.role <> 'owner' and q.confidence >= 0.7
