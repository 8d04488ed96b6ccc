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
