"""What happened on a day, told by its busiest threads: the owner's opening words, and what came of a session."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import date
from typing import NamedTuple

from memory_assets.extraction.local.markup import render
from memory_assets.markdown import one_line
from memory_assets.store import Row, Session
from memory_assets.store.batches import ON_DAYS
from memory_assets.store.session import json_list
from memory_assets.store.sql_models import sql_models
from memory_assets.timeline.gists import Excerpt, Gist, SessionDay, read_gists

_READ_CHARACTERS = 1500
_EVENTS = f"""
    select id, source_id, thread_id, role, channel, title, workspace, author_name,
        own_text[:{_READ_CHARACTERS}] as text, case when own_text = text then spans end as spans
    from events where {ON_DAYS} and id in (select unnest($ids::json::text[]))
"""
_NOT_PROSE = re.compile(r"^[ \t]*(?:#+ .*|\|.*|[-+*>] (?:\[.\] )?|\d+\. )", re.MULTILINE)


class Thread(NamedTuple):
    source: str
    size: int
    workspace: str | None
    title: Excerpt
    """The text is empty if the thread has no title."""
    openings: list[Excerpt]
    """Of an agent session, its main goal comes first."""
    gist: Gist | None


class Activity(NamedTuple):
    day: date
    size: int
    thread_count: int
    busiest: list[Thread]


def read_activity(db: Session, days: Sequence[date]) -> Iterator[Activity]:
    """The days on which anything happened, oldest first. It reads a few short texts a day, however busy."""
    rows = db.rows(sql_models()["stg_daily_threads"].sql, days=list(days))
    ids = json_list(id_ for row in rows for id_ in row["event_ids"])
    events = {event["id"]: event for event in db.rows(_EVENTS, days=list(days), ids=ids)}
    by_day = defaultdict(list)
    sessions = {}
    for row in rows:
        if (first := events[row["event_ids"][0]])["channel"] == "agent":
            sessions[first["id"]] = SessionDay(row["day"], first["source_id"], first["thread_id"])
        by_day[row["day"]].append(row)
    found = read_gists(db, sessions.values())
    gists = {id_: found.get(session) for id_, session in sessions.items()}
    for day, threads in by_day.items():
        busiest = [
            _thread(row, [events[id_] for id_ in row["event_ids"]], gists.get(row["event_ids"][0])) for row in threads
        ]
        yield Activity(day, threads[0]["day_size"], threads[0]["day_threads"], busiest)


def shorten(text: str, limit: int) -> str:
    """Up to the end of a sentence if one ends in good time, else of a word."""
    if len(text) <= limit:
        return text
    if sentences := re.match(rf".{{{limit // 3},{limit}}}[.!?](?= )", text):
        return sentences[0]
    return re.sub(r"\W+\w{0,20}$", "", text[:limit]) + "…"


def _thread(row: Row, events: list[Row], gist: Gist | None) -> Thread:
    first = events[0]
    sender = first["author_name"] if first["role"] == "other" and first["channel"] != "note" else None
    title = one_line(first["title"] or (f"from {sender}" if sender else ""))
    openings = [Excerpt(event["id"], text) for event in events if (text := _own_prose(event))]
    if gist and gist.goal and (goal := _plain(gist.goal.text)):
        others = (opening for opening in openings if opening.event_id != gist.goal.event_id)
        openings = [Excerpt(gist.goal.event_id, goal), *others]
    named = Excerpt(first["id"], shorten(title, 80))
    return Thread(row["source"], row["size"], first["workspace"], named, openings, gist)


def _own_prose(event: Row) -> str:
    if event["role"] != "owner" or event["channel"] == "calendar":
        return ""
    text: str = event["text"]
    if event["spans"] is not None:
        text = "\n".join(text[span["start"] : span["stop"]] for span in event["spans"] if span["kind"] == "own")
    return _plain(text)


def _plain(text: str) -> str:
    prose = render(one_line(_NOT_PROSE.sub("", text)[:600]))
    return shorten(prose, 400) if re.search(r"[^\W\d]", prose) else ""
