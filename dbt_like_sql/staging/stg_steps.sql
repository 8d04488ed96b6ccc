-- Every decision, confirmation and undo. `kind` says what it did as the owner would; that of an undo is what it undid.
with decided as (
    select
        d.id, d.seq, d.batch_id, d.decided_at, d.actor, d.action, d.rule, d.candidate_id, d.link_id, d.text, d.scope,
        d.replaces,
        coalesce(earlier.action in ('approve', 'correct'), false) and d.action <> 'same' as was_memory,
        case
            when d.action not in ('approve', 'correct') then d.action
            when d.origin = 'typed' and d.link_id is null then 'add'
            when d.text <> coalesce(earlier.text, d.proposed_text) then 'correct'
            when was_memory and d.scope <> earlier.scope then 'move'
            else 'approve'
        end as kind,
        case when kind in ('correct', 'same') then coalesce(earlier.text, d.proposed_text) end as text_before,
        case when was_memory then nullif(earlier.scope, d.scope) end as scope_before
    from {{ ref('decisions') }} as d
    left join {{ ref('decisions') }} as earlier on earlier.id = d.link_id
),

-- What one call confirmed has one time, which stands in for the ids that decisions have.
confirmed as (
    select
        md5(c.memory_id || epoch_us(c.confirmed_at))[:16] as id,
        md5(epoch_us(c.confirmed_at)::text)[:16] as batch_id,
        c.confirmed_at as decided_at, c.undone_at, 'owner' as actor, 'confirm' as action, 'confirm' as kind,
        c.memory_id as candidate_id, d.id as link_id, d.seq, d.text, d.scope, []::text[] as replaces
    from {{ ref('confirmations') }} as c
    join {{ ref('decisions') }} as d on d.id = c.decision_id
)

select d.* exclude (was_memory) replace (case when d.action = 'undo' then undone.kind else d.kind end as kind)
from decided as d
left join decided as undone on undone.id = d.link_id
union all by name
select * exclude (undone_at) from confirmed
union all by name
select * exclude (undone_at) replace (
    md5(id)[:16] as id, md5(epoch_us(undone_at)::text)[:16] as batch_id, undone_at as decided_at, 'undo' as action,
    id as link_id
)
from confirmed
where undone_at is not null
