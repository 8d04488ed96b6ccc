-- Every candidate with its status. `offered` cards are worth the owner's time now, and the other pending ones are the
-- backlog, which `score` ranks below them. `version` changes whenever the card does.
with cards as (
    select
        coalesce(v.candidate_id, c.id) as id,
        coalesce(v.proposed_text, c.text) as memory_text,
        coalesce(v.source_type, c.source_type) as source_type,
        coalesce(c.source_file, v.source_file) as source_file,
        coalesce(c.source_context, v.quote) as source_context,
        coalesce(v.confidence, c.confidence) as confidence,
        coalesce(v.status, 'pending') as status,
        case when v.text <> v.proposed_text then v.text end as correction,
        coalesce(c.created_at, v.decided_at) as created_at,
        case when v.status <> 'pending' then v.decided_at end as reviewed_at,
        coalesce(v.type, c.type) as type,
        coalesce(v.scope, c.scope) as scope,
        coalesce(v.category, c.category) as category,
        coalesce(c.reasoning, '') as reasoning,
        coalesce(c.entities, []) as entities,
        coalesce(c.standalone, true) as standalone,
        coalesce(c.already_known, false) as already_known,
        case when v.id is null then c.expires else v.expires end as expires,
        coalesce(v.origin, c.origin) as origin,
        coalesce(v.rule, c.rule, '') as rule,
        case when v.status in ('approved', 'corrected') then v.replaces else coalesce(c.replaces, []) end as replaces,
        v.replaced_by,
        coalesce(v.claim_id, c.claim_id) as claim_id,
        coalesce(v.run_id, c.run_id) as run_id,
        coalesce(v.event_id, c.event_id) as event_id,
        coalesce(v.quote, c.quote) as quote,
        coalesce(c.locator, v.source_file) as locator,
        coalesce(c.times_said, 1) as times_said,
        coalesce(c.sessions, 1) as sessions,
        coalesce(c.seen_in, []) as seen_in,
        c.turn_before,
        c.twin_id,
        -- A card that has been put back in the queue needs an answer, whatever it would save.
        case when v.id is null then c.is_worth_asking else v.status = 'pending' end as offered,
        coalesce(c.saving, v.confidence) as saving,
        coalesce(c.source_count, 1) as source_count,
        coalesce(v.said_at, c.said_at) as said_at,
        greatest(c.last_said_at, v.said_at) as last_said_at,
        v.id as decision_id,
        v.action
    from {{ ref('stg_ranking') }} as c
    full join {{ ref('stg_verdicts') }} as v on v.candidate_id = c.id
)

select
    * exclude (saving),
    case when origin in ('repeated', 'observed') then origin else 'said' end as evidence,
    round(saving - case when status = 'pending' and not offered then 3 else 0 end, 4) as score,
    md5(concat_ws('|', memory_text, scope, status, decision_id, replaces::text))[:16] as version
from cards
