"""What the owner repeats and what agents keep getting wrong, and whether approving a lesson has changed that."""

from collections import Counter
from datetime import date, datetime, timedelta
from typing import Literal
from zoneinfo import ZoneInfo

from memory_assets.models import Frozen
from memory_assets.review.candidates import Status
from memory_assets.store import Row, Session

WEEKS_CHARTED = 26


class Insight(Frozen):
    id: str
    type: str
    evidence: Literal["said", "repeated", "observed"]
    text: str
    scope: str
    status: Status
    sessions: int
    last_seen: datetime
    approved_at: datetime | None
    sessions_before: int | None
    """Like the three below, only for an approved one: the sessions with it up to its approval."""
    sessions_since: int | None
    all_sessions_before: int | None
    """All the agent sessions of its scope, to read those two counts against."""
    all_sessions_since: int | None
    weeks: dict[date, int]
    """The sessions with it, by Monday, up to the week of the newest session."""


# A command is meant to recur, so it tells nothing here. A statement does, once the owner has had to say it again.
_INSIGHTS = """
with approvals as (
    select candidate_id as id, min(decided_at) as approved_at from stg_live_decisions
    where action in ('approve', 'correct') and candidate_id in (select id from memories) group by candidate_id
),
shown as (
    select q.id, q.type, q.evidence, coalesce(q.correction, q.memory_text) as text, q.scope, q.status, a.approved_at,
        q.last_said_at as last_seen
    from memory_queue q left join approvals a using (id)
    where (q.offered or a.id is not null) and q.type <> 'command' and (q.evidence <> 'said' or q.sessions > 1)
        and q.scope = coalesce($scope, q.scope)
)
select s.*, coalesce(o.times, []) as times
from shown s
left join (select candidate_id as id, list(said_at) as times from stg_occurrences group by candidate_id) o using (id)
order by len(o.times) desc nulls last, s.id
"""

_SESSIONS = """
select 'workspace:' || any_value(workspace) as scope, min(ts) as started_at, max(ts) as ended_at
from events where channel = 'agent' and source_id is not null and ts <= now() group by source, thread_id
"""


def list_insights(db: Session, zone: ZoneInfo, scope: str | None = None) -> list[Insight]:
    """The most frequent first. Rejected cards and the backlog are left out."""
    found = db.rows(_INSIGHTS, scope=scope)
    if not found:
        return []
    sessions = db.rows(_SESSIONS)
    newest = max([*(session["ended_at"] for session in sessions), *(row["last_seen"] for row in found)])
    oldest = min((time for row in found for time in row["times"]), default=newest)
    first, last = _monday(oldest, zone), _monday(newest, zone)
    count = min(max((last - first).days // 7 + 1, 8), WEEKS_CHARTED)
    mondays = [last - timedelta(weeks=back) for back in reversed(range(count))]
    return [_insight(row, sessions, mondays, zone) for row in found]


def _insight(row: Row, sessions: list[Row], mondays: list[date], zone: ZoneInfo) -> Insight:
    times, approved_at = row["times"], row["approved_at"]
    is_everywhere = not row["scope"].startswith("workspace:")
    starts = [session["started_at"] for session in sessions if is_everywhere or session["scope"] == row["scope"]]
    by_week = Counter(_monday(time, zone) for time in times)
    return Insight(
        **row,
        sessions=len(times),
        sessions_before=approved_at and sum(time <= approved_at for time in times),
        sessions_since=approved_at and sum(time > approved_at for time in times),
        all_sessions_before=approved_at and sum(start <= approved_at for start in starts),
        all_sessions_since=approved_at and sum(start > approved_at for start in starts),
        weeks={monday: by_week[monday] for monday in mondays},
    )


def _monday(moment: datetime, zone: ZoneInfo) -> date:
    day = moment.astimezone(zone).date()
    return day - timedelta(day.weekday())
