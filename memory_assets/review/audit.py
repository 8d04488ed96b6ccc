"""The log of decisions as the owner reads it: by step, and as counts over time."""

from datetime import date, datetime, timedelta
from typing import Literal
from zoneinfo import ZoneInfo

from memory_assets.models import Frozen
from memory_assets.review.decisions import Action
from memory_assets.store import Session

Actor = Literal["owner", "policy"]

ENTRIES_SHOWN = 50
DAYS_CHARTED = 30
MONTHS_CHARTED = 96


class Entry(Frozen):
    candidate_id: str
    text: str
    scope: str
    rule: str | None
    before: str | None
    """The wording that a correction changed."""


class Batch(Frozen):
    """The decisions of one call, which undo as one step."""

    id: str
    decided_at: datetime
    actor: str
    action: Action
    size: int
    entries: tuple[Entry, ...]
    """At most the first 50."""
    undone: bool
    in_force: bool
    """It is still the latest word on at least one of its candidates."""


class Activity(Frozen):
    events: dict[date, int]
    """By month, up to the newest event's."""
    decisions: dict[date, int]
    """By day, up to today, without those that were undone."""
    statuses: dict[str, int]


_BATCHES = """
with shown as (
    select batch_id, max(seq) as seq from decisions where actor = coalesce($actor, actor)
    group by batch_id order by seq desc limit $limit offset $offset
)
select
    d.batch_id as id, min(d.decided_at) as decided_at, min(d.actor) as actor, min(d.action) as action, count(*) as size,
    list({
        candidate_id: d.candidate_id, text: d.text, scope: d.scope, rule: d.rule,
        before: case when d.action = 'correct' then nullif(coalesce(earlier.text, d.proposed_text), d.text) end
    } order by d.seq)[:$entries] as entries,
    bool_and(d.id in (select link_id from decisions where action = 'undo')) as undone,
    bool_or(d.id in (select id from stg_verdicts)) as in_force
from decisions d
join shown using (batch_id)
left join decisions earlier on earlier.id = d.link_id
group by d.batch_id, shown.seq order by shown.seq desc
"""


def batches(db: Session, actor: Actor | None, limit: int, offset: int) -> list[Batch]:
    """Newest first."""
    return [Batch(**row) for row in db.rows(_BATCHES, actor=actor, limit=limit, offset=offset, entries=ENTRIES_SHOWN)]


def last_step_was_undo(db: Session, candidate_id: str) -> bool:
    action = db.value("select arg_max(action, seq) from decisions where candidate_id = $id", id=candidate_id)
    return bool(action == "undo")


def is_batch(db: Session, batch_id: str) -> bool:
    return bool(db.value("select count(*) from decisions where batch_id = $id", id=batch_id))


def activity(db: Session, zone: ZoneInfo, today: date) -> Activity:
    events = db.pairs("select date_trunc('month', day)::date, count(*) from event_log where day is not null group by 1")
    decisions = db.pairs(
        "select timezone($zone, decided_at)::date, count(*) from stg_live_decisions group by 1", zone=zone.key
    )
    first, last = (month.year * 12 + month.month - 1 for month in (min(events or [today]), max(events or [today])))
    first = max(min(first, last - 11), last - MONTHS_CHARTED + 1)
    months = [date(number // 12, number % 12 + 1, 1) for number in range(first, last + 1)]
    days = [today - timedelta(days=back) for back in reversed(range(DAYS_CHARTED))]
    return Activity(
        events={month: events.get(month, 0) for month in months},
        decisions={day: decisions.get(day, 0) for day in days},
        statuses=db.pairs("select status, count(*) from memory_queue group by status"),
    )
