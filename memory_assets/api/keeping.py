"""Purge, backup, exchange between homes, and diagnosis."""

from pathlib import Path
from typing import TYPE_CHECKING, Self

from memory_assets.api.syncing import Syncing
from memory_assets.config import Home, absolute
from memory_assets.errors import InvalidInputError
from memory_assets.models import Frozen
from memory_assets.store import Session, registry
from memory_assets.sync.graph import UPSTREAM
from memory_assets.sync.plan import Limits
from memory_assets.upkeep.purge_plan import STORED_EVENTS, PurgePlan, plan_purge

if TYPE_CHECKING:
    from memory_assets.upkeep.doctor import Finding
    from memory_assets.upkeep.exchange import Imported

OUT_OF_REACH = (
    "the source files themselves",
    "backups and exports kept outside the home",
    "what a model provider, an agent or Mem0's history has already received",
)


class Purge(Frozen):
    """What a purge erases, or would."""

    events: int
    files: dict[str, int]
    """The source files that those events came from, with the count of each."""
    memories: tuple[str, ...]
    decisions: int
    hidden_files: tuple[str, ...]
    """Source files whose name matches, which are never read again."""
    erased: bool
    out_of_reach: tuple[str, ...] = OUT_OF_REACH


class Keeping(Syncing):
    def purge(
        self, *, matching: str | None = None, event: str | None = None, source: str | None = None, erase: bool = False
    ) -> Purge:
        """Preview the erasing of events and all that came from them; with `erase`, do it. It cannot be undone."""
        from memory_assets.sync.stages import notice_changes
        from memory_assets.upkeep import purge

        store = self._store

        def plan(db: Session) -> PurgePlan:
            source_id = None if source is None else registry.find_source(db, source, removed_too=True).id
            return plan_purge(db, matching, event, source_id)

        if not erase:
            with store.read() as db:
                return _describe(db, plan(db), erased=False)
        with store.stages_paused():
            notice_changes(store)  # Hand edits become events first, so that they are either kept or erased.
            with store.write() as db:
                planned = plan(db)
                done = _describe(db, planned, erased=bool(planned))
                if not planned:
                    return done
                purge.erase(db, planned)
            purge.finish(store)
            self._run(Limits(UPSTREAM.keys() - {"source_files", "embeddings"}), may_approve=False)
        return done

    def backup(self, path: str | Path) -> None:
        """Write the home's truth to a zip. Other processes may go on using the home."""
        from memory_assets.upkeep.backup import back_up

        back_up(self._store, self._outside(path))

    @classmethod
    def restore(cls, path: str | Path, home: str | Path | None = None, *, replace: bool = False) -> Self:
        """Make a home from a backup and write its MEMORY.md files. The next sync builds the index again."""
        from memory_assets.sync.stages import publish_files
        from memory_assets.upkeep.backup import restore

        restore(Home.locate(home), Path(path), replace=replace)
        memory = cls(home)
        publish_files(memory._store)
        return memory

    def export_decisions(self, path: str | Path) -> int:
        """Write every decision with its evidence, and return how many there are."""
        from memory_assets.upkeep.exchange import export_decisions

        return export_decisions(self._store, self._outside(path))

    def import_decisions(self, path: str | Path) -> "Imported":
        """Add another home's decisions. Doing so twice changes nothing, and opposite ones return to the queue."""
        from memory_assets.sync.stages import publish_files
        from memory_assets.upkeep.exchange import import_decisions

        imported = import_decisions(self._store, Path(path))
        publish_files(self._store)
        if self._publishes:
            self.publish()
        return imported

    def doctor(self) -> list["Finding"]:
        from memory_assets.upkeep.doctor import diagnose

        return list(diagnose(self._store))

    def _outside(self, path: str | Path) -> Path:
        """A copy inside the home could overwrite part of it, and would outlast a purge."""
        target = absolute(path)
        if target.is_relative_to(self.home):
            raise InvalidInputError(f"{target} is inside the home.", "Name a file elsewhere.")
        return target


def _describe(db: Session, plan: PurgePlan, *, erased: bool) -> Purge:
    chosen = "in (select unnest($ids::text[]))"
    return Purge(
        events=len(plan.event_ids),
        files=db.pairs(
            f"select path, count(*) from {STORED_EVENTS} where id {chosen} group by 1 order by 2 desc, 1",
            ids=plan.event_ids,
        ),
        memories=tuple(db.column(f"select text from memories where id {chosen} order by 1", ids=plan.candidate_ids)),
        decisions=db.value(f"select count(*) from decisions where candidate_id {chosen}", ids=plan.candidate_ids),
        hidden_files=tuple(plan.hidden_files),
        erased=erased,
    )
