"""Reading memories, their provenance and the state of the home."""

from datetime import UTC, datetime

from memory_assets.api.base import Facade
from memory_assets.models import USER_SCOPE, Frozen
from memory_assets.review.candidates import ApprovedMemory, list_memories
from memory_assets.review.provenance import Provenance, trace
from memory_assets.review.scopes import resolve_scope
from memory_assets.store import Row
from memory_assets.store.locks import is_held
from memory_assets.store.query import run_query

STALE_SYNC_DAYS = 20


class Status(Frozen):
    home: str
    sources: int
    events: int
    problems: int
    pending: int
    memories: int
    needing_another_look: int
    last_sync: datetime | None
    daemon: bool
    out_of_date: dict[str, int]
    """For each asset with work left, the number of its days."""
    unreported_days: int
    warnings: tuple[str, ...]


class Inspecting(Facade):
    def memories(self, scope: str | None = None) -> list[ApprovedMemory]:
        """Approved and current memories, of one scope or of all."""
        with self._store.read() as db:
            return list_memories(db, resolve_scope(db, scope) if scope else None)

    def show(self, scope: str = USER_SCOPE) -> str:
        """A scope's MEMORY.md, current to the last decision."""
        from memory_assets.publish.files import render_scope

        with self._store.read() as db:
            scope = resolve_scope(db, scope)
        return render_scope(self._store, scope)

    def why(self, id: str) -> Provenance:
        with self._store.read() as db:
            return trace(db, id)

    def sql(self, query: str) -> list[Row]:
        """Run one read-only SELECT over the home's relations."""
        return run_query(self._store, query)

    def status(self) -> Status:
        with self._store.read() as db:
            (counts,) = db.rows(
                """select
                    (select count(*) from sources where removed_at is null) as sources,
                    (select count(*) from event_log) as events,
                    (select count(*) from problems) as problems,
                    (select count(*) from memory_queue where status = 'pending') as pending,
                    (select count(*) from memories) as memories,
                    (select count(*) from stale_memories) as needing_another_look,
                    (select max(synced_at) from sources) as last_sync,
                    (select count(distinct day) from unreported) as unreported_days"""
            )
            out_of_date = db.pairs("select asset, count(distinct day) from dirty group by asset order by asset")
            waiting = db.column(
                "select key[9:] || ': ' || value from meta where starts_with(key, 'waiting/') order by 1"
            )
        daemon = is_held(self._store.home.locks / "daemon.lock")
        age = (datetime.now(UTC) - counts["last_sync"]).days if counts["last_sync"] else 0
        if age >= STALE_SYNC_DAYS and not daemon:
            waiting.append(
                f"The last sync was {age} days ago, and Claude Code deletes transcripts after 30. Run `memory sync`."
            )
        return Status(home=str(self.home), daemon=daemon, out_of_date=out_of_date, warnings=tuple(waiting), **counts)
