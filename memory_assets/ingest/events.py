"""`raw_events`: append inbox rows to the events, and move the heads."""

from collections import Counter
from collections.abc import Sequence
from datetime import UTC, date, datetime

from memory_assets.ingest.inbox import days_of
from memory_assets.ingest.intake import Intake
from memory_assets.models import Event, Role, digest
from memory_assets.reports import Report
from memory_assets.store import Row, Session, Store, dirty
from memory_assets.store.batches import ON_DAYS, day_batches, rows_by_day

_LOCATION_COLUMNS = ("identity", "source_id", "path", "line", "document", "revised")
_INBOX_ONLY = (*_LOCATION_COLUMNS, "improves")
_READY = f"{ON_DAYS} and seq <= (select value::bigint from meta where key = 'settled')"


def append_events(store: Store, days: Sequence[date]) -> Report:
    counts: Counter[str] = Counter()
    for batch in day_batches(store, "inbox", days, "Storing events"):
        with store.lock("inbox"), store.write() as db:
            counts["appended"] += db.value(
                f"""insert into event_log by name select * exclude ({", ".join(_INBOX_ONLY)}) from inbox
                    where {_READY} and id not in (select id from event_log) order by day desc, seq""",
                days=batch,
            )
            affected = days_of(db, _move_heads(db, batch)) + _following_days(db, batch)
            dirty.events_changed(db, set(affected) - set(days))
            db.execute(f"delete from inbox where {_READY}", days=batch)
    with store.read() as db:
        return Report(rows=rows_by_day(db, "event_log", days), counts=counts)


def record_text(store: Store, text: str, *, source: str, role: Role, author: str, locator: str) -> Row:
    """Store typed or proposed text as an event under its real author, and return its row. It is never extracted."""
    identity = digest(author, locator, text)
    event = Event(
        external_id=identity,
        thread_id=source,
        channel="agent",
        text=text,
        ts=datetime.now(UTC),
        author=author,
        role=role,
    )
    with store.write() as db:
        row = Intake(store).row(event, source, None, locator)
        if not db.value("select count(*) from locations where event_id = $id", id=row["id"]):
            location = {name: row[name] for name in (*_LOCATION_COLUMNS, "seq")}
            db.insert("event_log", [{name: row[name] for name in row if name not in _INBOX_ONLY}])
            db.insert("locations", [location | {"event_id": row["id"], "is_head": True}])
    return row


def _move_heads(db: Session, days: list[date]) -> list[str]:
    """Locate the new events and return those that they supersede.

    The version that was revised last wins, where all say when. Otherwise the last read does, in any order of days.
    """
    db.execute(f"delete from locations where event_id in (select id from inbox where {_READY})", days=days)
    db.execute(
        f"""insert into locations by name
            select id as event_id, {", ".join(_LOCATION_COLUMNS)}, seq, true as is_head from inbox where {_READY}""",
        days=days,
    )
    return db.column(
        f"""
        update locations l set is_head = false
        from (select identity, if(count(revised) = count(*), arg_max(seq, (revised, seq)), max(seq)) as seq
              from locations
              where identity in (select identity from inbox where {_READY})
              group by identity having count(*) > 1) newest
        where l.identity = newest.identity and l.seq <> newest.seq and l.is_head
        returning l.event_id
        """,
        days=days,
    )


def _following_days(db: Session, days: list[date]) -> list[date]:
    """A thread that runs past midnight has these events as context on the next day."""
    return db.column(
        f"""select distinct e.day from event_log e
            join (select distinct source, thread_id, day from inbox where {_READY} and document is null) i
                on e.source = i.source and e.thread_id = i.thread_id and e.day = i.day + 1
            where e.day between list_min($days) and list_max($days) + 1""",
        days=days,
    )
