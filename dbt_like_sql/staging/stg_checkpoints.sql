-- The last reply of each turn in some agent sessions. A session is always read whole, so its rows do not depend on
-- the order in which its days arrived. The goal is the owner's latest message that says more than "yes, go on",
-- in their own words: a template or a paste is none.
with messages as (
    select
        id, day, source, thread_id as session_id, role, cwd, seq, turn as facts,
        coalesce(ts, seen_at) as ts,
        case when role = 'owner' then trim(coalesce(nullif(own_text, ''), text)[:1000]) end as words,
        case when role = 'owner' then trim(own_text[:1000]) end as own_words,
        count(*) filter (role = 'owner') over (partition by source, thread_id order by ts, seq) as turn
    from {{ ref('events') }}
    where thread_id in (select unnest($sessions::json::text[]))
        and channel = 'agent' and is_current and source_id is not null and role in ('owner', 'assistant')
        and source not in ('chatgpt', 'claude-ai')
),

prompts as (
    select
        source, session_id, turn, id, ts, words,
        coalesce(
            last(case when strlen(own_words) >= 30 then id end ignore nulls) over so_far,
            first(case when own_words <> '' then id end ignore nulls) over so_far
        ) as goal_event_id,
        coalesce(
            last(case when strlen(own_words) >= 30 then own_words end ignore nulls) over so_far,
            first(nullif(own_words, '') ignore nulls) over so_far
        ) as goal,
        case
            when regexp_matches(replace(lower(words[:200]), '’', ''''), $correction) then 'correction'
            when regexp_matches(replace(lower(words[:200]), '’', ''''), $thanks) then 'thanks'
            else 'continued'
        end as verdict
    from messages
    where role = 'owner'
    window so_far as (partition by source, session_id order by turn)
),

turns as (
    select
        source, session_id, turn,
        arg_max(id, (ts, seq)) as event_id,
        arg_max(day, (ts, seq)) as day,
        max(ts) as ts,
        arg_max(cwd, (ts, seq)) as cwd,
        arg_max(facts ->> 'branch', (ts, seq)) as branch,
        arg_max(facts ->> 'commit', (ts, seq)) as commit_id,
        arg_max(try_cast(facts ->> 'context_tokens' as bigint), (ts, seq)) as context_tokens,
        arg_max(try_cast(facts ->> 'context_window' as bigint), (ts, seq)) as context_window,
        arg_max(coalesce((facts ->> 'interrupted') = 'true', false), (ts, seq)) as interrupted
    from messages
    where role = 'assistant'
    group by all
),

uses as (
    select
        m.source, m.session_id, m.turn, m.seq, m.used.path, m.used.action, m.used.blob,
        -- A fork has its parent's files, with the times at which the parent saw them.
        coalesce(m.used.seen_at, m.ts) as ts, coalesce(m.used.asked_at, p.ts, m.ts) as asked_at
    from (
        select *, unnest(from_json(facts -> 'files',
            '[{"path": "text", "action": "text", "blob": "text", "asked_at": "timestamptz", "seen_at": "timestamptz"}]'
        )) as used
        from messages where role = 'assistant'
    ) as m
    left join prompts as p using (source, session_id, turn)
),

-- An edit whose result the transcript does not show makes the content unknown. A partial read changes nothing.
states as (
    select
        source, session_id, turn, path, ts, seq,
        min(action) over so_far as action,
        last(case when action = 'edited' or blob is not null then {'blob': blob, 'asked_at': asked_at, 'seen_at': ts} end
            ignore nulls) over so_far as shown,
        asked_at,
        lead(turn) over so_far as next_turn
    from uses
    window so_far as (partition by source, session_id, path order by ts, seq)
),

files as (
    select
        t.event_id,
        list_sort(arg_max(
            {
                'path': s.path, 'action': s.action, 'blob': s.shown.blob,
                'asked_at': coalesce(s.shown.asked_at, s.asked_at), 'seen_at': coalesce(s.shown.seen_at, s.ts)
            },
            (s.ts, s.seq, s.path),
            100
        )) as files
    from turns as t
    join states as s on s.source = t.source and s.session_id = t.session_id
        and t.turn >= s.turn and t.turn < coalesce(s.next_turn, 1 << 30)
    group by t.event_id
),

answers as (
    select type, result, created_at, event_ids, unnest(event_ids) as event_id
    from {{ ref('analysis_runs') }}
    where type in ('checkpoint-context-v1', 'checkpoint-feedback-v1')
),

judged as (
    select
        t.* exclude (interrupted),
        t.turn = max(t.turn) over (partition by t.source, t.session_id) as is_last,
        coalesce(p.goal, '') as goal,
        c.result ->> 'summary' as summary,
        coalesce(f.files, []) as files,
        case
            when t.interrupted then 'interrupted'
            else coalesce(v.result ->> 'feedback', n.verdict, 'none')
        end as feedback,
        p.goal_event_id,
        n.id as next_event_id,
        list_sort(list_distinct([t.event_id, p.goal_event_id, n.id] || coalesce(c.event_ids, []))) as event_ids
    from turns as t
    left join prompts as p using (source, session_id, turn)
    left join prompts as n on n.source = t.source and n.session_id = t.session_id and n.turn = t.turn + 1
    left join files as f on f.event_id = t.event_id
    left join answers as c on c.event_id = t.event_id and c.type = 'checkpoint-context-v1'
    left join answers as v on v.event_id = t.event_id and v.type = 'checkpoint-feedback-v1'
        and list_contains(v.event_ids, n.id)
    qualify row_number() over (partition by t.event_id order by c.created_at desc, v.created_at desc) = 1
)

select
    *,
    case feedback
        when 'thanks' then 1 when 'continued' then 0.7 when 'none' then 0.6 when 'interrupted' then 0.3 else 0.2
    end as quality
from judged
order by day desc, source, session_id, turn
