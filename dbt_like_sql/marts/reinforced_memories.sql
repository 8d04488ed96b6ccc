-- Memories, with the last time that the owner stood behind each: by saying it, approving it or confirming it.
-- A memory that was merged from others inherits what is said for them.
with inherited as (
    select m.id, sum(coalesce(c.times_said, 1)) as times_said, max(c.last_said_at) as last_said_at
    from {{ ref('memories') }} as m
    join {{ ref('stg_verdicts') }} as part on part.replaced_by = m.id
    left join {{ ref('candidates') }} as c on c.id = part.candidate_id
    where m.origin = 'synthesis' or part.text = m.text
    group by m.id
),

confirmed as (
    select memory_id as id, max(confirmed_at) as confirmed_at
    from {{ ref('confirmations') }}
    where undone_at is null
    group by memory_id
)

select
    m.* replace (
        greatest(m.times_said, i.times_said) as times_said,
        greatest(m.last_said_at, i.last_said_at, c.confirmed_at, case when m.corrected then m.approved_at end)
            as last_said_at
    ),
    greatest(m.last_said_at, i.last_said_at, c.confirmed_at, case when d.actor = 'owner' then d.decided_at end)
        as reinforced_at,
    c.confirmed_at
from {{ ref('memories') }} as m
join {{ ref('decisions') }} as d on d.id = m.decision_id
left join inherited as i on i.id = m.id
left join confirmed as c on c.id = m.id
