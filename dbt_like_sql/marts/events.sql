-- One row per message, calendar entry or note version. Role and locator are joined in here, so that naming
-- the owner or moving a file rewrites no event.
select
    e.id,
    e.source,
    e.external_id,
    e.thread_id,
    e.ts,
    e.day,
    coalesce(e.stated_role, case when i.is_owner then 'owner' else 'other' end) as role,
    coalesce(i.name, e.author) as author,
    e.text,
    l.path || coalesce(':' || l.line, ' (' || e.thread_id || ', ' || e.external_id || ')') as locator,
    e.channel,
    coalesce(i.name, e.author_name, e.author) as author_name,
    e.title,
    e.spans,
    coalesce(w.merged_into, w.name) as workspace,
    e.cwd,
    coalesce(e.agent, e.source) as agent,
    e.turn,
    e.meta,
    l.is_head and not e.withdrawn as is_current,
    l.identity,
    l.document,
    l.source_id,
    l.path,
    l.line,
    e.seen_at,
    e.seq,
    -- What stands for a request: of a prompt, only the owner's own prose, without templates and pastes.
    case
        when e.channel = 'agent' and e.stated_role = 'owner' and e.spans is not null then trim(array_to_string(
            [e.text[span.start + 1:span.stop] for span in e.spans if span.kind = 'own'], ' '), ' ' || chr(10))
        else e.text
    end as own_text
from {{ ref('event_log') }} as e
join {{ ref('locations') }} as l on l.event_id = e.id
left join {{ ref('identities') }} as i on i.handle = lower(e.author)
left join {{ ref('workspaces') }} as w on w.key = e.workspace_key
