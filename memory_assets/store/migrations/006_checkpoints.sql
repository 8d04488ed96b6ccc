create table checkpoints (
    event_id text not null,
    day date not null,
    ts timestamptz not null,
    source text not null,
    session_id text not null,
    turn integer not null,
    is_last boolean not null,
    goal text not null,
    summary text,
    cwd text,
    branch text,
    commit_id text,
    files struct(path text, action text, blob text, asked_at timestamptz, seen_at timestamptz)[] not null,
    context_tokens bigint,
    context_window bigint,
    feedback text not null,
    quality double not null,
    goal_event_id text,
    next_event_id text,
    event_ids text[] not null
);
comment on table checkpoints is 'cache: the last reply of each turn of an agent session. `event_ids` are those it quotes';
