"""Make the other side of a bridge hold exactly the memories that it should.

Nothing is replayed. Each run compares the gate with the id map, so every way in which a memory can change or go
takes the same path. The intent is stored before each call: after a crash or a lost reply, the next run first asks
the other side what it holds.
"""

from collections import Counter
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from memory_assets.errors import StoreError
from memory_assets.publish.bridges import ledger
from memory_assets.publish.bridges.ledger import Action, Mapped
from memory_assets.publish.bridges.remote import Entry, Remote, explain, http_status, timed_out
from memory_assets.reports import Report, progress
from memory_assets.store import Row, Session, Store

SETTLING_TIME = timedelta(minutes=5)
"""How long an entry that was queued, or sent without an answer, gets to show before it is sent again."""

_UNSETTLED = "A change has been sent but does not show yet. The next sync looks again."
_REFUSALS = (400, 413, 422)

_SHARED = """
select id, text, corrected, category, scope, type, confidence, origin, said_at::date::text as said_on,
    event_id, decision_id
from memories where scope <> 'private' and id = coalesce($id, id) order by approved_at, id
"""


@dataclass(frozen=True)
class Bridge:
    name: str
    target: str
    """A hash of where the entries go. Each destination has an id map of its own."""
    wording: Callable[[Row], str | None]
    """The text to deliver for a memory, or None to keep it back."""
    connect: Callable[[], AbstractContextManager[Remote]]


def outstanding(db: Session, bridge: Bridge) -> dict[str, Action]:
    """What each memory still needs, withdrawals first."""
    wanted, held = _wanted(db, bridge), ledger.id_map(db, bridge.name, bridge.target)
    changes: dict[str, Action] = dict.fromkeys(sorted(held.keys() - wanted.keys()), "delete")
    for id_, entry in wanted.items():
        mapped = held.get(id_, Mapped())
        if mapped.digest != entry.digest:
            changes[id_] = "update" if mapped.remote_ids else "add"
    return changes


def reconcile(store: Store, bridge: Bridge) -> Report:
    """Deliver what is outstanding. What cannot be delivered now is reported as waiting."""
    report = Report(counts=Counter())
    with store.lock(f"bridge-{bridge.name}"):
        with store.read() as db:
            left, held = outstanding(db, bridge), ledger.id_map(db, bridge.name, bridge.target)
        if not left:
            return report
        changes = list(left.items())
        try:
            with bridge.connect() as remote:
                for done, (id_, action) in enumerate(changes):
                    progress(f"Updating {bridge.name}", done, len(changes))
                    try:
                        if _deliver(store, bridge, remote, id_, action, held.get(id_)):
                            report.counts[left.pop(id_)] += 1
                    except Exception as error:
                        # One entry that the service will not take must not hold up the others.
                        if http_status(error) not in _REFUSALS:
                            raise
                        report.waiting = explain(error)
        except StoreError:
            raise
        except Exception as error:  # Mem0 passes on whatever its dozens of embedders and vector stores raise.
            report.waiting = explain(error)
        if left:
            report.waiting = report.waiting or _UNSETTLED
            with store.write() as db:
                ledger.log(db, bridge.name, left, f"waiting: {report.waiting}")
    return report


def _deliver(store: Store, bridge: Bridge, remote: Remote, id_: str, action: Action, mapped: Mapped | None) -> bool:
    """Bring one memory up to date, and return whether that is known to be done."""

    def record(state: Mapped | None, *, done: bool = False) -> bool:
        with store.write() as db:
            ledger.set_mapped(db, bridge.name, bridge.target, id_, state)
            if done:
                ledger.log(db, bridge.name, {id_: action}, ledger.DONE)
        return done

    now = datetime.now(UTC)
    found = dict.fromkeys(mapped.remote_ids, mapped.digest) if mapped else {}
    if mapped and mapped.digest is None:
        found = dict(remote.find(id_))
        if not found and mapped.settles_at and now < mapped.settles_at:
            return False
    remote_ids = tuple(found)
    intent = Mapped(remote_ids=remote_ids)
    lagging = Mapped(remote_ids=remote_ids, settles_at=now + SETTLING_TIME)
    with store.write() as db:
        # Through the gate again: a long run must not send what was forgotten meanwhile.
        entry = _wanted(db, bridge, id_).get(id_)
        record(lagging if entry and remote.queues else intent)

    if entry is None:
        for remote_id in remote_ids:
            remote.delete(remote_id)
        return record(None, done=True)
    if set(found.values()) != {entry.digest}:
        try:
            remote_ids = tuple(remote.put(entry, remote_ids))
        except Exception as error:
            if timed_out(error):
                record(lagging)
            elif http_status(error):
                record(intent)
            raise
    return bool(remote_ids) and record(Mapped(remote_ids=remote_ids, digest=entry.digest), done=True)


def _wanted(db: Session, bridge: Bridge, id_: str | None = None) -> dict[str, Entry]:
    """Provenance is ids and labels. Quotes and locators stay at home, where `memory why` shows them."""
    return {
        row["id"]: Entry(row["id"], text, {name: row[name] for name in row if name not in ("id", "text", "corrected")})
        for row in db.rows(_SHARED, id=id_)
        if (text := bridge.wording(row))
    }
