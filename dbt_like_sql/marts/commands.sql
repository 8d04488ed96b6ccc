-- One row per shell command that an agent ran. Within a session they are in the order of `ts, position`.
select
    c.id,
    c.source,
    c.thread_id,
    c.ts,
    c.day,
    coalesce(w.merged_into, w.name) as workspace,
    c.command,
    c.outcome in ('failed', 'blocked') as failed,
    c.error,
    c.path || coalesce(':' || c.line, ' (' || c.thread_id || ', command ' || c.position || ')') as locator,
    c.cwd,
    c.position,
    c.outcome,
    c.exit_code,
    c.remote_seen,
    c.source_id,
    c.path,
    c.line,
    c.seen_at,
    c.seq
from {{ ref('command_log') }} as c
left join {{ ref('workspaces') }} as w on w.key = c.workspace_key
