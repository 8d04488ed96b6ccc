-- The gate: approved, current memories. Everything that is published reads this view and nothing behind it.
select
    v.candidate_id as id,
    v.scope,
    v.type,
    v.text,
    v.category,
    v.confidence,
    v.expires,
    v.origin,
    v.said_at,
    greatest(c.last_said_at, v.said_at) as last_said_at,
    coalesce(c.times_said, 1) as times_said,
    v.decided_at as approved_at,
    v.id as decision_id,
    v.status = 'corrected' as corrected,
    v.event_id,
    v.quote
from {{ ref('stg_verdicts') }} as v
left join {{ ref('candidates') }} as c on c.id = v.candidate_id
where v.status in ('approved', 'corrected')
    and v.replaced_by is null
    and v.candidate_id not in (select id from {{ ref('failed_checks') }} where asset = 'approved_memories')
    -- An approved removal only retires the memory that it names.
    and not (v.origin = 'removal' and v.status = 'approved')
    and (v.expires is null or v.expires >= (select day from {{ ref('stg_today') }}))
