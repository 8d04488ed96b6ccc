-- Where each decided candidate stands: its latest live decision, and any later approval that replaces it.
with latest as (
    select *
    from {{ ref('stg_live_decisions') }}
    qualify row_number() over (partition by candidate_id order by seq desc) = 1
),

replacements as (
    select unnest(replaces) as old_id, candidate_id as new_id, seq, decided_at
    from {{ ref('stg_live_decisions') }}
    where action in ('approve', 'correct')
)

select
    latest.*,
    case
        when action in ('reject', 'dismiss', 'forget') then 'rejected'
        when action = 'reopen' then 'pending'
        when text = proposed_text then 'approved'
        else 'corrected'
    end as status,
    -- Turning down a merge or a removal rejects no claim: the memories that it names still stand.
    action in ('reject', 'dismiss') and origin in ('synthesis', 'conflict', 'removal') as is_declined_merge,
    r.new_id as replaced_by,
    r.decided_at as replaced_at
from latest
left join replacements as r on r.old_id = latest.candidate_id and r.seq > latest.seq
-- A card that is the same as a memory has become part of that one.
where latest.action <> 'same'
qualify row_number() over (partition by latest.candidate_id order by r.seq) = 1
