-- Format 1. Each table's comment says whether it is truth or cache: `memory rebuild` empties the caches.

create sequence tick;

create table meta (key text not null, value text not null);
comment on table meta is 'truth: the time zone, and small marks such as the time of the last sync';

-- Sources

create table sources (
    id text not null,
    kind text not null,
    path text not null,
    exclude text[] not null,
    since date,
    search_only boolean not null,
    private boolean,
    allow_remote boolean not null,
    remote_chosen boolean not null default false,
    open_to_agents boolean not null,
    added_at timestamptz not null,
    removed_at timestamptz,
    synced_at timestamptz
);
comment on table sources is 'truth: what the owner added, and with which options';

create table identities (handle text not null, name text, is_owner boolean not null);
comment on table identities is 'truth: the handles of the owner, and the names that join the handles of one person';

create table workspaces (key text not null, name text not null, merged_into text);
comment on table workspaces is 'truth: the short name of each git remote, repository or folder';

create table source_files (
    source_id text not null,
    path text not null,
    fingerprint text not null
);
comment on table source_files is 'truth: the state in which each file was last read';

create table problems (source_id text not null, path text not null, line integer, cause text not null, remedy text);
comment on table problems is 'truth: what could not be read when each file was last read';

-- Events

create table event_log (
    id text not null,
    source text not null,
    external_id text not null,
    thread_id text not null,
    channel text not null,
    ts timestamptz,
    day date,
    author text not null,
    author_name text,
    stated_role text,
    title text,
    text text not null,
    spans struct(kind text, start integer, stop integer)[],
    cwd text,
    workspace_key text,
    agent text,
    turn json,
    meta json,
    withdrawn boolean not null,
    seen_at timestamptz not null,
    seq bigint not null
);
comment on table event_log is 'truth: every event; its text never changes. `seq` is the order of reading';

create table locations (
    event_id text not null,
    identity text not null,
    source_id text,
    path text not null,
    line integer,
    document text,
    seq bigint not null,
    is_head boolean not null
);
comment on table locations is 'truth: where each event lies now, and which version of an identity is the newest';

create table inbox as
select event_log.*, identity, source_id, path, line, document from event_log, locations limit 0;
comment on table inbox is 'truth: events that have been read but not yet appended';

create table purges (digest text not null, purged_at timestamptz not null);
comment on table purges is 'truth: keyed hashes of erased text, applied at ingestion';

create table thread_chunks (
    id text not null,
    day date not null,
    kind text not null,
    source text not null,
    thread_id text not null,
    parts struct(event_id text, start integer, stop integer)[] not null,
    context_ids text[] not null
);
comment on table thread_chunks is 'cache: windows of one thread, session or note, as ranges of events';

create table daily_chunks (id text not null, day date not null, event_ids text[] not null, channels text[] not null);
comment on table daily_chunks is 'cache: one day across all channels';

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

-- Extraction

create table analysis_types (
    name text not null,
    description text not null,
    chunk_kind text not null,
    prompt text not null,
    prompt_digest text not null,
    model text not null
);
comment on table analysis_types is 'cache: the types in force, with the prompt and model of each';

create table analysis_runs (
    id text not null,
    type text not null,
    chunk_id text not null,
    event_ids text[] not null,
    prompt text not null,
    model text not null,
    result json not null,
    dropped integer not null,
    input_tokens integer not null,
    output_tokens integer not null,
    dagster_run_id text,
    created_at timestamptz not null
);
comment on table analysis_runs is 'truth: each finished model result. Its id hashes content, prompt and model';

create table facets (
    id text not null,
    day date not null,
    event_id text not null,
    run_id text not null,
    type text not null,
    quote text not null,
    quote_start integer not null,
    memory_entry text not null,
    confidence double not null,
    reasoning text not null,
    category text not null,
    scope_hint text,
    entities struct(name text, kind text, readings text[])[] not null,
    standalone boolean not null,
    expires date,
    metadata json
);
comment on table facets is 'cache: claims found in current chunks, each with its verbatim quote';

create table relationships (
    id text not null,
    day date not null,
    run_id text not null,
    from_facet_id text not null,
    to_facet_id text not null,
    type text not null,
    confidence double not null
);
comment on table relationships is 'cache: links between facets';

-- Review

create table proposals (
    id text not null,
    origin text not null,
    event_id text not null,
    quote text not null,
    type text not null,
    text text not null,
    scope text not null,
    category text not null,
    confidence double not null,
    reasoning text not null,
    replaces text[] not null,
    created_at timestamptz not null
);
comment on table proposals is 'truth: claims that come from a program, a hand edit or synthesis rather than a facet';

create table candidates (
    id text not null,
    type text not null,
    text text not null,
    scope text not null,
    category text not null,
    confidence double not null,
    reasoning text not null,
    entities struct(name text, kind text, readings text[])[] not null,
    standalone boolean not null,
    expires date,
    origin text not null,
    rule text not null,
    replaces text[] not null,
    already_known boolean not null,
    claim_id text not null,
    run_id text,
    event_id text not null,
    quote text not null,
    source_type text not null,
    source_file text not null,
    source_context text not null,
    locator text not null,
    times_said integer not null,
    source_count integer not null,
    said_at timestamptz not null,
    last_said_at timestamptz not null,
    created_at timestamptz not null
);
comment on table candidates is 'cache: claims merged by key, evidence and meaning, before decisions apply';

create table evidence (
    candidate_id text not null,
    claim_id text not null,
    event_id text not null,
    quote text not null,
    scope text not null,
    locator text not null,
    said_at timestamptz not null
);
comment on table evidence is 'cache: every claim that was folded into each candidate';

create table decisions (
    id text not null,
    seq bigint not null default nextval('tick'),
    batch_id text not null,
    decided_at timestamptz not null,
    actor text not null,
    action text not null,
    rule text,
    candidate_id text not null,
    link_id text,
    text text not null,
    scope text not null,
    replaces text[] not null,
    typed_event_id text,
    -- The candidate as it was first decided on, so that a memory outlives its facet.
    type text not null,
    category text not null,
    confidence double not null,
    expires date,
    origin text not null,
    proposed_text text not null,
    proposed_scope text not null,
    claim_id text,
    run_id text,
    event_id text not null,
    quote text not null,
    source_type text not null,
    source_file text not null,
    said_at timestamptz not null
);
comment on table decisions is 'truth: append-only. `link_id` is the decision that this one corrects or undoes';

-- The journal, the state of the rendered files, and "still true".

create table daily_summaries (
    day date not null,
    summary text not null,
    event_count integer not null,
    event_ids text[] not null,
    by_model boolean not null
);
comment on table daily_summaries is 'cache: what happened each day, unreviewed. `event_ids` are the events it draws on';

create table weekly_summaries (
    day date not null,
    summary text not null,
    event_count integer not null,
    event_ids text[] not null,
    by_model boolean not null
);
comment on table weekly_summaries is 'cache: what happened each week, unreviewed. `day` is its Monday';

create table rendered_files (
    path text not null,
    scope text not null,
    digest text not null,
    lines struct(digest text, memory_id text)[] not null
);
comment on table rendered_files is 'truth: hashes of what each file under memory/ held, to tell a hand edit from our own';

create table confirmations (memory_id text not null, confirmed_at timestamptz not null);
comment on table confirmations is 'truth: each time that the owner said a memory is still true';

-- Where memories have gone beyond the home. These tables hold ids, hashes and paths, never a memory's text.

create table bridge_entries (
    bridge text not null,
    target text not null,
    memory_id text not null,
    remote_ids text[] not null,
    digest text,
    settles_at timestamptz
);
comment on table bridge_entries is 'truth: the id map of each bridge. No digest means that a call may have been cut short';

create table bridge_log (
    seq bigint not null default nextval('tick'),
    time timestamptz not null default now(),
    bridge text not null,
    action text not null,
    memory_id text not null,
    outcome text not null
);
comment on table bridge_log is 'truth: each change that a bridge made, or had to leave for later';

create table connections (
    agent text not null,
    project text,
    home text not null,
    edits json not null,
    made_folders text[] not null
);
comment on table connections is 'truth: what `memory connect` put into each agent''s files, and how to take it out';

-- Bookkeeping

create table dirty (
    asset text not null,
    day date,
    seq bigint not null default nextval('tick'),
    deferred_at timestamptz
);
comment on table dirty is 'cache: the days on which each asset is out of date; no day for an unpartitioned one';

create table unreported (asset text not null, day date not null, row_count bigint not null);
comment on table unreported is 'cache: days of a long import that Dagster has not been told about yet';
