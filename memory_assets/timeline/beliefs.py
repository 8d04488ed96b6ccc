"""What was believed on a past day: the decisions, replayed by the rules of the view `stg_verdicts`."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import date
from typing import Literal, NamedTuple
from zoneinfo import ZoneInfo

from memory_assets.models import Frozen
from memory_assets.store import Row, Session

Ending = Literal["corrected", "moved", "replaced", "forgotten", "undone", "expired"]

_DECISIONS = """
    select d.id, d.seq, d.action, d.candidate_id, d.link_id, d.text, d.type, d.expires, d.replaces,
        coalesce(s.merged_scope, d.scope) as scope, timezone($zone, d.decided_at)::date as day
    from decisions as d left join stg_scopes as s on s.scope = d.scope
    order by d.seq
"""


class Belief(Frozen):
    """A memory in the wording and scope that it had on some day."""

    id: str
    scope: str
    type: str
    text: str
    held_from: date
    held_until: date | None
    """The day on which it ended, or its last day if it expired. None if it still holds."""
    ended: Ending | None


class _Change(NamedTuple):
    day: date
    holding: Row | None
    """The decision that the memory rests on from here on."""
    cause: Row


def beliefs_on(db: Session, day: date, scope: str | None, zone: ZoneInfo, today: date) -> list[Belief]:
    """The memories that held at the end of a day, oldest first."""
    decisions = db.rows(_DECISIONS, zone=zone.key)
    replaced_by = {decision["id"]: decision["replaces"] for decision in decisions}
    bearing_on = defaultdict(list)
    for decision in decisions:
        replaced = replaced_by.get(decision["link_id"], ()) if decision["action"] == "undo" else decision["replaces"]
        for memory_id in dict.fromkeys([decision["candidate_id"], *replaced]):
            bearing_on[memory_id].append(decision)
    found = (_belief(list(_changes(id_, its)), day, today) for id_, its in bearing_on.items())
    return sorted((b for b in found if b and scope in (None, b.scope)), key=lambda belief: belief.held_from)


def _changes(memory_id: str, decisions: Sequence[Row]) -> Iterator[_Change]:
    live: dict[str, Row] = {}
    before = None
    for decision in decisions:
        if decision["action"] == "undo":
            live.pop(decision["link_id"], None)
        elif decision["candidate_id"] == memory_id or decision["action"] in ("approve", "correct"):
            live[decision["id"]] = decision
        # The latest word is either on the memory itself, or the approval of one that replaces it.
        latest = next(reversed(live.values()), None)
        is_held = latest and latest["candidate_id"] == memory_id and latest["action"] in ("approve", "correct")
        holding = latest if is_held else None
        if (now := holding and (holding["text"], holding["scope"])) != before:
            yield _Change(decision["day"], holding, decision)
            before = now


def _belief(changes: Sequence[_Change], day: date, today: date) -> Belief | None:
    past = [change for change in changes if change.day <= day]
    held = past[-1].holding if past else None
    if not held or (held["expires"] or date.max) < day:
        return None
    following = next(iter(changes[len(past) :]), None)
    until, ended = (following.day, _ending(held, following)) if following else (None, None)
    if held["expires"] and held["expires"] < (until or today):
        until, ended = held["expires"], "expired"
    return Belief(
        id=held["candidate_id"],
        scope=held["scope"],
        type=held["type"],
        text=held["text"],
        held_from=past[-1].day,
        held_until=until,
        ended=ended,
    )


def _ending(held: Row, change: _Change) -> Ending:
    if change.cause["action"] in ("undo", "reopen"):
        return "undone"
    if change.cause["candidate_id"] != held["candidate_id"]:
        return "replaced"
    if not change.holding:
        return "forgotten"
    return "moved" if change.holding["text"] == held["text"] else "corrected"
