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
