-- Format 2.

-- Lessons

create table lessons (
    id text not null,
    type text not null,
    text text not null,
    scope text not null,
    confidence double not null,
    reasoning text not null
);
comment on table lessons is 'cache: habits, pitfalls and project commands, as mined from many sessions';

create table sightings (
    lesson_id text not null,
    position integer not null,
    event_id text not null,
    quote text not null,
    is_fix boolean not null
);
comment on table sightings is 'cache: each event or command that shows a lesson, with its verbatim quote';

-- Commands

create table command_log (
    id text not null,
    source text not null,
    thread_id text not null,
    ts timestamptz,
    day date not null,
    position integer not null,
    command text not null,
    cwd text,
    workspace_key text,
    outcome text not null,
    exit_code integer,
    error text,
    remote_seen text,
    source_id text not null,
    path text not null,
    line integer,
    seen_at timestamptz not null,
    seq bigint not null
);
comment on table command_log is 'truth: every shell command that an agent ran. `seq` rises whenever a row is written';

create table command_inbox as select * from command_log limit 0;
comment on table command_inbox is 'truth: commands that have been read but not yet stored';

-- Workspaces

create table workspace_offers (key text not null, into_key text not null, reason text not null, declined boolean not null);
comment on table workspace_offers is 'truth: workspaces that look like one project, and those that the owner keeps apart';

-- Format 1 made a workspace of each worktree and subfolder. The next scan joins them.
insert into dirty (asset) select distinct 'source_files' from workspaces;

-- What commands teach

create table attempts (
    session text not null,
    command_id text not null,
    task text not null,
    is_plumbing boolean not null,
    failed boolean not null,
    record json not null
);
comment on table attempts is 'cache: the steps of commands that worked, and those that failed with their cause and cure';

create table attempt_sessions (session text not null, stamp text not null);
comment on table attempt_sessions is 'cache: the state in which the commands of each session were last read';

-- Bookkeeping

drop table unreported;

create table done_days (
    asset text not null,
    day date not null,
    row_count bigint not null,
    code_version text,
    facts json not null,
    run_id text,
    reported_to text,
    seq bigint not null default nextval('tick')
);
comment on table done_days is 'cache: the last run of each daily asset on each day, and the Dagster instance that has heard of it';

create table failed_checks (asset text not null, name text not null, id text not null, day date);
comment on table failed_checks is 'cache: the rows for which a blocking check failed when it last ran';

-- Habits, and the ranking of all cards

create table requests (
    event_id text not null,
    day date,
    version text not null,
    is_long boolean not null,
    clauses struct(quote text, text text, by_words double)[] not null
);
comment on table requests is 'cache: each prompt that has been read for habits, with the clauses that may ask for one';

create table standings (
    candidate_id text not null,
    sessions integer,
    seen_in struct(said_at timestamptz, quote text, locator text)[],
    turn_before text,
    twin_id text,
    twin_sessions integer
);
comment on table standings is 'cache: the sessions behind a candidate, the turn that it answers, and the card that covers it';

create table appraisals (candidate_id text not null, text text, confidence double not null, reasoning text not null);
comment on table appraisals is 'cache: how an LLM has worded and judged the best pending candidates';

-- Confirmations stand in the audit trail, and can be undone. A proposal can be temporary.

alter table confirmations add column decision_id text;
alter table confirmations add column undone_at timestamptz;
update confirmations as c set decision_id = (
    select arg_max(d.id, d.seq) from decisions as d
    where d.candidate_id = c.memory_id and d.action in ('approve', 'correct') and d.decided_at <= c.confirmed_at
        and d.id not in (select link_id from decisions where action = 'undo' and decided_at <= c.confirmed_at)
);

alter table proposals add column expires date;

-- What each file holds that is left out on purpose.

alter table source_files add column skipped struct(reason text, count bigint)[];

-- Reading again

alter table locations add column revised timestamptz;
alter table inbox add column revised timestamptz;
alter table inbox add column improves boolean;
comment on table event_log is 'truth: every event. Only an improved reader changes its text. `seq` is the order of reading';

create table prompt_sentences (event_id text not null, thread text not null, digest text not null);
comment on table prompt_sentences is 'cache: a hash of each sentence of each long prompt, by which templates are found';

-- Pairs

create table wordings (id ubigint not null, nearest ubigint[] not null, bar double not null);
comment on table wordings is 'cache: each compared text by its hash, its nearest others, and the cosine needed to join them';

create table pairs (
    wording ubigint not null,
    other ubigint not null,
    similarity double not null,
    verdict text not null,
    chance double not null,
    by_llm boolean not null
);
comment on table pairs is 'cache: what two close texts are to each other, in both orders. `chance` is that of `replaces`';

-- A card is made anew when no family has its fingerprint any longer. A lesson has none.
alter table candidates add column family ubigint;
alter table candidates add column written_at timestamptz;
alter table candidates add column may_replace boolean;
alter table candidates add column skips_review boolean;
update candidates set family = 0;
