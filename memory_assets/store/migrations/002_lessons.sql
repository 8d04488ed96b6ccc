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
