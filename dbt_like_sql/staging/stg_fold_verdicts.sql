-- What folding must know of each decided candidate. `same_as` is the memory that the owner said it repeats, and
-- `overturned_at` is when a correction made it say something that its first wording contradicts.
with verdicts as (select * from {{ ref('stg_verdicts') }}),

live as (select * from {{ ref('stg_live_decisions') }}),

repeats as (
    select d.*, memory.candidate_id as same_as
    from live as d
    join {{ ref('decisions') }} as memory on memory.id = d.link_id
    where d.action = 'same'
        and d.candidate_id not in (select candidate_id from verdicts)
        and memory.candidate_id in (select candidate_id from verdicts)
    qualify row_number() over (partition by d.candidate_id order by d.seq desc) = 1
),

wordings as (select candidate_id, list_sort(list(text) || list(proposed_text)) as wordings from live group by 1)

select
    v.candidate_id, v.seq, v.status, v.same_as, v.text, v.proposed_text, w.wordings, v.scope, v.proposed_scope,
    v.claim_id, v.event_id, v.quote, l.identity, v.expires, v.replaced_at,
    not coalesce(v.is_declined_merge, false) and v.origin <> 'removal' as is_claim,
    v.replaced_by in (select candidate_id from live where origin = 'synthesis') as merged,
    case when p.verdict = 'replaces' then v.decided_at end as overturned_at
from (from verdicts union all by name from repeats) as v
join wordings as w using (candidate_id)
left join {{ ref('locations') }} as l on l.event_id = v.event_id
left join {{ ref('pairs') }} as p on p.wording = md5_number_lower(v.text) and p.other = md5_number_lower(v.proposed_text)
