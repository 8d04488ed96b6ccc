"""The turns that bear on a task, found by their words and files alone, so that no index is needed."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from memory_assets.search.terms import matches
from memory_assets.store import Row, Session
from memory_assets.store.session import json_list

TURNS_PER_SESSION = 4
MIN_RELEVANCE = 0.15

# What a word counts for, by where it stands.
IN_PROMPT, IN_LABELS, IN_REPLY = 1.0, 0.8, 0.5
LONG_MESSAGE = 1500
"""A word counts for half in a message of more bytes, since a pasted log or a report holds many by chance."""
FADE = 0.8
"""Each later goal that does not repeat a word keeps this much of its weight, down to a half."""

# One row for each turn in which a word of the query occurs. Labels are file names, the title and the LLM's summary.
# `place` orders messages by time, and those of the same time as they were read.
_HITS = """
    with messages as not materialized (
        select *, thread_id as session_id, epoch_us(coalesce(ts, seen_at))::hugeint * (1::bigint << 40) + seq as place
        from events
        where channel = 'agent' and is_current and role in ('owner', 'assistant') and source_id is not null
    ),
    ends as (
        select c.source, c.session_id, c.turn, c.summary, m.title, m.place
        from checkpoints as c join messages as m on m.id = c.event_id
    ),
    labels as (
        select source, session_id, place,
            replace(array_to_string(turn ->> '$.files[*].path', ' '), coalesce(cwd, ''), '') as label
        from messages where contains(turn, '"files"')
        union all
        select source, session_id, place, concat_ws(' ', title, summary) from ends
    ),
    hits as (
        select source, session_id, place, {in_text} as found,
            case role when 'owner' then {in_prompt} else {in_reply} end
                * case when strlen(text) > {long_message} then 0.5 else 1 end as weight
        from messages
        union all
        select source, session_id, place, {in_label}, {in_labels} from labels where label <> ''
    ),
    terms as (
        select * exclude (found), unnest(found) as is_found, generate_subscripts(found, 1) - 1 as term
        from hits where list_bool_or(found)
    )
    select t.source, t.session_id, e.turn, t.term, max(t.weight)::double as weight
    from (from terms where is_found) as t
    asof join ends as e on e.source = t.source and e.session_id = t.session_id and t.place <= e.place
    group by all
"""

# A rare word counts for more than a common one. Only the sessions that could rank best leave the database,
# and none that the owner never wrote in.
_BEST_SESSIONS = """
    with turn_hits as materialized ({hits}),
    session_hits as (select source, session_id, term, max(weight) as weight from turn_hits group by all),
    rarity as (select term, count(*) as sessions from session_hits group by term),
    by_words as (
        select source, session_id, sum(weight * ln(2 + $total / sessions)) / ($terms * ln(2 + $total)) as promise
        from session_hits join rarity using (term) group by all
    ),
    by_files as (
        select source, session_id, count(distinct wanted) / greatest(len($files::text[]), 1) as promise
        from (select source, session_id, unnest(files).path as path from checkpoints where len($files::text[]) > 0)
        join (select unnest($files::text[]) as wanted) on contains('/' || replace(path, '\\', '/') || '/', wanted)
        group by all
    ),
    promises as (
        select source, session_id, sum(promise) as promise from (from by_words union all from by_files) group by all
    ),
    chosen as (
        select source, session_id
        from promises
        join checkpoints as c using (source, session_id)
        join events as e on e.id = c.event_id
        where c.is_last and c.turn > 0 and ($workspace::text is null or e.workspace = $workspace)
        order by promise desc, c.ts desc, session_id limit $limit
    )
    select source, session_id, turn, term, weight, sessions
    from chosen left join turn_hits using (source, session_id) left join rarity using (term)
"""


class Relevant(NamedTuple):
    row: Row
    relevance: float


def relevant_turns(
    db: Session, terms: list[str], files: Sequence[str], workspace: str | None, sessions: int
) -> list[list[Relevant]]:
    """For each of the most promising sessions, its few most relevant turns and its last."""
    total = db.value("select count(*) from checkpoints where is_last")
    wanted = [_as_segments(path) for path in files]
    in_text, parameters = matches("text", terms)
    hits = _HITS.format(
        in_text=in_text,
        in_label=matches("label", terms)[0],
        in_prompt=IN_PROMPT,
        in_labels=IN_LABELS,
        in_reply=IN_REPLY,
        long_message=LONG_MESSAGE,
    )
    found = db.rows(
        _BEST_SESSIONS.format(hits=hits),
        **parameters,
        total=total,
        terms=len(terms),
        files=wanted,
        workspace=workspace,
        limit=sessions,
    )
    # A word that no session holds cannot tell sessions apart, but it does show that none is a full match.
    rarity = [math.log(2 + total) / 2] * len(terms)
    weights: dict[tuple[str, str], dict[int, dict[int, float]]] = defaultdict(lambda: defaultdict(dict))
    for hit in found:
        by_turn = weights[hit["source"], hit["session_id"]]
        if hit["term"] is not None:
            by_turn[hit["turn"]][hit["term"]] = hit["weight"]
            rarity[hit["term"]] = math.log(2 + total / hit["sessions"])
    turns = defaultdict(list)
    for row in db.rows(
        """select source, session_id, turn, event_id, goal_event_id, is_last, quality,
               case when $by_files then list_transform(files, lambda file: file.path) end as paths
           from checkpoints where session_id in (select unnest($ids::json::text[])) order by turn""",
        ids=json_list(session for _, session in weights),
        by_files=bool(wanted),
    ):
        turns[row["source"], row["session_id"]].append(row)
    return _with_details(db, [_shortlist(list(_scored(turns[key], weights[key], rarity, wanted))) for key in weights])


def _scored(
    turns: list[Row], weights: dict[int, dict[int, float]], rarity: list[float], wanted: list[str]
) -> Iterator[Relevant]:
    best, recent = [0.0] * len(rarity), [0.0] * len(rarity)
    goal = None
    for row in turns:
        fade, goal = 1 if row["goal_event_id"] == goal else FADE, row["goal_event_id"]
        recent = [max(old * fade, weights[row["turn"]].get(term, 0)) for term, old in enumerate(recent)]
        best = list(map(max, best, recent))
        shares = []
        if rarity:
            held = sum(rare * max(now, ever / 2) for rare, now, ever in zip(rarity, recent, best, strict=True))
            shares.append(held / sum(rarity))
        if wanted:
            paths = [f"/{path}/".replace("\\", "/") for path in row["paths"]]
            shares.append(sum(any(name in path for path in paths) for name in wanted) / len(wanted))
        yield Relevant(row, sum(shares) / len(shares))


def _shortlist(turns: list[Relevant]) -> list[Relevant]:
    ranked = sorted(turns, key=lambda t: (t.relevance * (1 + t.row["quality"]), t.row["turn"]), reverse=True)
    kept = (t for place, t in enumerate(ranked) if place < TURNS_PER_SESSION or t.row["is_last"])
    return [turn for turn in kept if turn.relevance >= MIN_RELEVANCE]


def _with_details(db: Session, sessions: list[list[Relevant]]) -> list[list[Relevant]]:
    rows = db.rows(
        """with spans as (
               select source, session_id, max(turn) as turns, min(ts) as began_at, arg_min(cwd, turn) as first_cwd,
                   arg_min(goal, turn) filter (turn > 0) as first_goal
               from checkpoints where session_id in (select unnest($sessions::json::text[])) group by all)
           select c.*, s.turns, s.began_at, s.first_cwd, e.workspace, e.locator, e.path,
               coalesce(e.title, nullif(s.first_goal, c.goal)) as title
           from checkpoints as c join spans as s using (source, session_id) join events as e on e.id = c.event_id
           where c.event_id in (select unnest($ids::json::text[]))""",
        ids=json_list(turn.row["event_id"] for turns in sessions for turn in turns),
        sessions=json_list(turns[0].row["session_id"] for turns in sessions if turns),
    )
    details = {row["event_id"]: row for row in rows}
    return [[turn._replace(row=details[turn.row["event_id"]]) for turn in turns] for turns in sessions if turns]


def _as_segments(path: str) -> str:
    """`src/net` matches that file or folder at any depth, but not `src/network`."""
    typed = Path(path)
    whole = typed.expanduser().resolve() if path.startswith(("~/", "..")) or not typed.parts else typed
    return f"/{whole.as_posix().strip('/')}/"
