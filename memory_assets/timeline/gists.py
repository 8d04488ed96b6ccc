"""What an agent session was for on one day, and what came of it, in words that were said there."""

import math
import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from datetime import date
from typing import NamedTuple

from memory_assets.search.prose import prose
from memory_assets.search.words import STOP_WORDS, WORD
from memory_assets.store import Row, Session
from memory_assets.store.session import json_list
from memory_assets.store.sql_models import sql_models
from memory_assets.timeline.deliveries import DELIVERS, commit_subjects, pull_request_titles

TELLING_REPLY = 80
"""A shorter reply is a "done"."""
NEARLY = 0.6
"""The first prompt with this share of the best one's bearing is the goal: it raised what later ones refine."""

_CHORES = """
add added agent all branch change changes code commit create done file files fix full good just let like make merge
need new not now one only please pr push review run see test tests think update use want yes
"""
_IDLE_WORDS = STOP_WORDS | set(_CHORES.split())
_ROOT = 6
_FOLLOWS_ON = re.compile(
    r"\W*(also|and|but|ok(ay)?|yes|yeah?|no|great|good|looks good|i(.| a)m good|\d)\b", re.IGNORECASE
)
_ANNOUNCES = re.compile(r"(:|\b(let me(?! know)|let's|now I.ll)\b[^.!?\n]{0,200}\.?)\s*$", re.IGNORECASE)

_COMMANDS = """
    select day, source_id, thread_id, list(command order by ts, position) from commands
    where day between $first and $last and thread_id in (select unnest($threads::json::text[]))
        and not failed and outcome <> 'stopped' and regexp_matches(command, $delivers)
    group by all
"""


class SessionDay(NamedTuple):
    day: date
    source_id: str
    thread_id: str


class Excerpt(NamedTuple):
    event_id: str
    text: str
    locator: str = ""


class Gist(NamedTuple):
    goal: Excerpt | None
    """None if the owner asked for nothing in their own words."""
    result: Excerpt | None
    """The closing reply, as plain text."""
    commits: tuple[str, ...]
    pull_requests: tuple[str, ...]


def read_gists(db: Session, sessions: Collection[SessionDay]) -> dict[SessionDay, Gist]:
    """Threads that are no agent sessions are left out."""
    if not sessions:
        return {}
    days = {"first": min(sessions).day, "last": max(sessions).day}
    turns = defaultdict(list)
    wanted = json_list(session._asdict() for session in sessions)
    for row in db.rows(sql_models()["stg_session_turns"].sql, sessions=wanted, **days):
        turns[SessionDay(row["day"], row["source_id"], row["thread_id"])].append(row)
    threads = json_list({session.thread_id for session in turns})
    ran = db.execute(_COMMANDS, threads=threads, delivers=DELIVERS, **days).fetchall()
    commands = {SessionDay(*row[:3]): row[3] for row in ran}
    return {
        session: Gist(
            _main_goal(rows),
            _closing_reply(rows),
            commit_subjects(commands.get(session, ())),
            pull_request_titles(commands.get(session, ())),
        )
        for session, rows in turns.items()
    }


def _main_goal(turns: Sequence[Row]) -> Excerpt | None:
    """The prompt whose words run through most of the day's work."""
    prompts = [Excerpt(**turn["prompt"]) for turn in turns if turn["prompt"] and turn["prompt"]["text"]]
    if len(prompts) < 2:
        return next(iter(prompts), None)
    work: dict[str, float] = defaultdict(float)
    for turn in turns:
        for root in _roots(" ".join(said["text"] for said in (turn["prompt"], turn["reply"]) if said)):
            work[root] += math.sqrt(turn["size"])

    def bearing(prompt: Excerpt) -> float:
        """By the words that a line has room for. A few are enough, so that length alone wins nothing."""
        heaviest = sorted((work[root] for root in _roots(prompt.text[:200])), reverse=True)[:4]
        return sum(heaviest) / (2 if _FOLLOWS_ON.match(prompt.text) else 1)

    bearings = list(map(bearing, prompts))
    return next(prompt for prompt, found in zip(prompts, bearings, strict=True) if found >= NEARLY * max(bearings))


def _closing_reply(turns: Sequence[Row]) -> Excerpt | None:
    """The last that reports something. One that announces the next step was cut off there."""
    closing = None
    for turn in reversed(turns):
        if turn["reply"] and (text := prose(turn["reply"]["text"])):
            reply = Excerpt(**turn["reply"] | {"text": text})
            if len(text) >= TELLING_REPLY and not _ANNOUNCES.search(turn["reply"]["text"]):
                return reply
            closing = closing or reply
    return closing


def _roots(text: str) -> set[str]:
    """Cruder than stems, and fast enough for years of sessions."""
    return {word[:_ROOT] for word in set(WORD.findall(text.lower())) - _IDLE_WORDS if len(word) > 2}
