"""What the review app and the REST API need beside the queue."""

from collections.abc import Sequence
from typing import TYPE_CHECKING
from zoneinfo import ZoneInfo

from memory_assets.api.reviewing import Ids, Reviewing, Versions
from memory_assets.errors import NotFoundError
from memory_assets.review import audit, candidates, confirmations, decisions, overview
from memory_assets.review.audit import Activity, Actor, Batch
from memory_assets.review.candidates import QueueFilter
from memory_assets.review.decisions import Outcome
from memory_assets.review.overview import BulkAction, BulkPreview, MemoryPage, QueuePage
from memory_assets.review.scopes import resolve_scope

if TYPE_CHECKING:
    from memory_assets.review.posted_events import Receipt


class Auditing(Reviewing):
    @property
    def zone(self) -> ZoneInfo:
        """The time zone that this home counts days in."""
        return self._store.zone

    def queue_page(self, where: QueueFilter | None = None, *, limit: int, offset: int = 0) -> QueuePage:
        """Some candidates, best first, and counts of the whole queue, all as of one moment."""
        with self._store.read() as db:
            return overview.queue_page(db, self._resolved(where), limit, offset)

    def run_page(self, dagster_run_id: str, *, limit: int, offset: int = 0) -> QueuePage:
        """The same for the candidates that one Dagster run found evidence for."""
        with self._store.read() as db:
            return overview.run_page(db, dagster_run_id, limit, offset)

    def card_page(self, id: str) -> QueuePage:
        """The same for one candidate."""
        with self._store.read() as db:
            return overview.page_of(db, [self.candidate(id).id])

    def memory_page(self, scope: str | None = None, *, limit: int, offset: int = 0) -> MemoryPage:
        with self._store.read() as db:
            return overview.memory_page(db, resolve_scope(db, scope) if scope else None, limit, offset)

    def preview(self, action: BulkAction, where: QueueFilter | None = None) -> BulkPreview:
        """The pending candidates that a bulk decision would touch, with the versions to pass when making it."""
        with self._store.read() as db:
            return overview.preview(db, action, self._resolved(where))

    def undo_once(self, id: str, *, versions: Versions = None) -> Outcome:
        """Like `undo` on a candidate, but safe to repeat: only naming its version goes back a second step."""
        with self._store.write() as db:
            (candidate,) = candidates.find_candidates(db, [id])
            decisions.require_versions([candidate], versions or {})
            if candidate.decision_id is None or (not versions and audit.last_step_was_undo(db, candidate.id)):
                return decisions.append(db, [], withdrew=False)
            outcome = decisions.undo(db, candidate.id)
        return self._follow(outcome)

    def undo_batch(self, batch_id: str) -> Outcome:
        """Like `undo` on a batch, but never taking the id for a candidate's."""
        with self._store.write() as db:
            if not audit.is_batch(db, batch_id):
                raise NotFoundError(f"No batch of decisions has the id {batch_id!r}.", "The audit trail lists them.")
            outcome = decisions.undo(db, batch_id)
        return self._follow(outcome)

    def audit_trail(self, actor: Actor | None = None, *, limit: int = 50, offset: int = 0) -> list[Batch]:
        """Every step of deciding, newest first, automatic approvals and undone steps included."""
        with self._store.read() as db:
            return audit.batches(db, actor, limit, offset)

    def activity(self) -> Activity:
        with self._store.read() as db:
            return audit.activity(db, self.zone, self._store.today())

    def add_events(self, records: Sequence[object]) -> "Receipt":
        """Store events in the `jsonl` format. The next sync extracts them, and their claims are always queued."""
        from memory_assets.review.posted_events import add_events

        return add_events(self._store, records)

    def write_files(self) -> None:
        """Bring the MEMORY.md files up to date: the quick part of `publish`."""
        from memory_assets.sync.stages import publish_files

        publish_files(self._store)

    def confirm(self, ids: Ids) -> list[str]:
        """Record that memories are still true, so that they are no longer due for another look."""
        with self._store.write() as db:
            confirmed = confirmations.confirm(db, [ids] if isinstance(ids, str) else ids)
        if self._publishes:
            self.publish()
        return confirmed
