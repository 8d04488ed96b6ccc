-- Facets and proposals in one shape, each with its proposed scope. Only a claim whose quote is in its event gets
-- through, and one that rests on anyone's words but the owner's stays below 0.7.
with found as (
    select
        f.id, f.event_id, f.run_id, f.type, f.quote, f.memory_entry as text, f.confidence, f.reasoning, f.category,
        f.entities, f.standalone, f.expires,
        case
            when coalesce(s.private, e.channel in ('message', 'mail', 'calendar')) then 'private'
            when e.workspace is not null and (
                f.type = 'workspace_convention'
                or (f.type = 'decision' and e.channel = 'agent')
                or (f.type = 'self_correction' and f.scope_hint = 'workspace_specific')
            ) then 'workspace:' || e.workspace
            when f.type = 'self_correction' and f.scope_hint = 'agent_specific' and e.channel = 'agent'
                then 'agent:' || regexp_replace(lower(e.agent), '[^\pL\pN_-]+', '-', 'g')[:60]
            else 'user'
        end as scope,
        case
            when e.source = 'bootstrap' then 'bootstrap'
            when e.source = 'agent-memory' then 'agent'
            when e.meta ->> 'via' = 'api' then 'api'
            when e.channel in ('note', 'skill') then 'vault'
            when e.channel = 'calendar' then 'calendar'
            else 'conversation'
        end as origin,
        []::text[] as replaces
    from {{ ref('facets') }} as f
    join {{ ref('events') }} as e on e.id = f.event_id
    join {{ ref('sources') }} as s on s.id = e.source_id
    where f.type <> 'entity' and e.is_current and e.role <> 'machine' and s.removed_at is null and not s.search_only
),

proposed as (
    select
        id, event_id, type, quote, text, confidence, reasoning, category, scope, origin, replaces,
        []::struct(name text, kind text, readings text[])[] as entities,
        true as standalone,
        -- Rewording a plan by hand does not make it last.
        coalesce(
            p.expires,
            (select max(m.expires) from {{ ref('memories') }} as m where p.origin = 'edit' and m.id = p.replaces[1])
        ) as expires
    from {{ ref('proposals') }} as p
    -- A proposal to replace memories lapses with any of them.
    where list_has_all((select coalesce(list(id), []) from {{ ref('memories') }}), replaces)
),

claims as (
    select
        c.* replace (
            case when e.role = 'owner' or c.origin = 'synthesis' then c.confidence else least(c.confidence, 0.69) end
                as confidence
        ),
        e.role, e.source, e.source_id, e.identity, e.document, e.path, e.locator, e.seen_at,
        case when e.ts <= e.seen_at and year(e.ts) >= 1990 then e.ts else e.day::timestamptz end as ts,
        coalesce(e.meta ->> 'one_prompt' = 'true', false) as one_prompt,
        q.context, q.line + coalesce(e.line, 1) - 1 as line
    from (from found union all by name from proposed) as c
    join {{ ref('events') }} as e on e.id = c.event_id
    join {{ ref('stg_quotes') }} as q on q.id = c.id and q.event_id = c.event_id
),

-- An edit elsewhere in a note does not make its old sentences new.
first_versions as (
    select c.id, min(e.ts) as ts, min(e.seen_at) as seen_at
    from claims as c
    join {{ ref('events') }} as e on e.identity = c.identity and not e.is_current and e.document is not null
    where contains(e.text, c.quote) and year(e.ts) >= 1990
    group by c.id
),

notes as (
    select identity, min(seen_at) as seen_at, arg_min(ts, seq) as ts from {{ ref('events') }}
    where document is not null group by identity
)

select
    c.id, c.event_id, c.run_id, c.type, c.quote, c.text, c.confidence, c.reasoning, c.category, c.entities,
    c.standalone, c.expires, c.scope, c.origin, c.replaces, c.role, c.identity, c.one_prompt, c.source_id,
    coalesce(starts_with(r.model, 'local'), false) as is_local,
    c.source as source_type,
    c.path as source_file,
    c.context as source_context,
    case when c.document is null then c.locator else c.path || ':' || c.line end as locator,
    least(c.ts, v.ts) as said_at,
    -- The latest that the words can have been written, which decides whether they replace others. A note's date may
    -- name no hour, and may not move when a sentence is added.
    case
        when least(c.seen_at, v.seen_at) > n.seen_at and c.ts <= n.ts then least(c.seen_at, v.seen_at)
        when c.document is not null and said_at = date_trunc('day', said_at) then least(c.seen_at, v.seen_at, timezone(
            (select value from {{ ref('meta') }} where key = 'time_zone'), said_at::timestamp + interval 1 day))
        else said_at
    end as written_at,
    c.seen_at as created_at
from claims as c
left join first_versions as v on v.id = c.id
left join notes as n on n.identity = c.identity
left join {{ ref('analysis_runs') }} as r on r.id = c.run_id
