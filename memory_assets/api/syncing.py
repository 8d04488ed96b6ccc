"""Bringing a home up to date."""

import shutil
from collections import Counter
from contextlib import AbstractContextManager
from dataclasses import asdict
from datetime import date
from itertools import chain
from subprocess import Popen
from typing import Any

from memory_assets.api.base import Facade
from memory_assets.errors import InvalidInputError
from memory_assets.ingest.changes import find_changes
from memory_assets.models import Frozen
from memory_assets.reports import ProgressListener, Report, listening, progress
from memory_assets.store import dirty, schema
from memory_assets.store.locks import is_held
from memory_assets.sync.graph import PHASE, UPSTREAM, needed_for
from memory_assets.sync.plan import Limits, due_steps

HISTORY_SECONDS = 2.0
"""How long a sync spends telling Dagster about imported days. The daemon, or a later sync, does the rest."""


class SyncSummary(Frozen):
    sources: int
    files_read: int
    events: int
    skipped: dict[str, int]
    problems: int
    chunks_extracted: int
    model_calls: int
    dropped: int
    proposed: int
    auto_approved: int
    pending: int
    waiting: tuple[str, ...]
    """What was left for a later sync, and why."""


class Syncing(Facade):
    def sync(
        self,
        *,
        first: date | None = None,
        last: date | None = None,
        until: str | None = None,
        on_progress: ProgressListener | None = None,
    ) -> SyncSummary:
        """Read what changed and run what that left dirty: only on these days, and only what `until` is made from."""
        with listening(on_progress):
            return self._summarise(self._sync(_limits(first, last, until)))

    def estimate(self, *, first: date | None = None, last: date | None = None) -> dict[str, Any]:
        """Read and chunk what changed, then count the model calls and tokens that a sync would spend."""
        from memory_assets.facets.stage import estimate

        limits = Limits(needed_for("facets") - {"facets"}, first or date.min, last or date.max)
        self._sync(limits)
        with self._store.read() as db:
            days = [day for day in dirty.days(db, "facets") if limits.first <= day <= limits.last]
        return asdict(estimate(self._store, days))

    def publish(self) -> tuple[str, ...]:
        """Carry the decisions so far to every layer, and return what has to wait, such as a bridge that is down.

        While `memory up` runs this does nothing, since `approval_sensor` runs the same job.
        """
        if is_held(self._store.home.locks / "daemon.lock"):
            return ()
        with self._store.lock("publish"):
            reports = self._run(Limits({"memory_queue", *PHASE["publish"].assets}))
        return _waiting(reports)

    def rebuild(self, *, on_progress: ProgressListener | None = None) -> SyncSummary:
        """Derive everything again from the stored events, decisions and model results. It approves nothing."""
        from memory_assets.sync.stages import notice_changes

        store = self._store
        with store.lock("sync"), listening(on_progress):
            notice_changes(store)  # A hand edit must reach the queue before its file is written anew.
            with store.write() as db:
                for table in schema.cache_tables(db):
                    db.execute(f"delete from {table}")
                dirty.mark_history(db, "raw_events")
                dirty.mark(db, "raw_events", db.column("select distinct day from inbox where day is not null"))
                dirty.mark(db, "memory_queue")
                if db.value("select count(*) from inbox"):
                    dirty.mark(db, "source_files")
            for folder in (store.home.index, store.home.journal):
                shutil.rmtree(folder, ignore_errors=True)
            notice_changes(store)
            return self._summarise(self._run(Limits(UPSTREAM.keys() - {"source_files"}), may_approve=False))

    def report_history(self, *, on_progress: ProgressListener | None = None) -> None:
        """Tell Dagster about every day of a long import that it does not show as materialized yet."""
        from memory_assets.defs.runner import report_history

        with listening(on_progress):
            report_history(self._store, None)

    def dagster(self, port: int, *, app_port: int | None = None) -> AbstractContextManager["Popen[bytes]"]:
        """Run Dagster's UI and daemon for this home during a `with` block."""
        from memory_assets.defs.daemon import dagster_running

        return dagster_running(self._store, port, app_port)

    def _sync(self, limits: Limits) -> list[tuple[str, Report]]:
        from memory_assets.sync.stages import notice_changes
        from memory_assets.upkeep.purge import finish

        store = self._store
        if is_held(store.home.locks / "sync.lock"):
            progress("Waiting for another sync", 0, 1)
        with store.lock("sync"):
            finish(store)  # A purge may have been cut short.
            notice_changes(store)
            if find_changes(store):
                with store.write() as db:
                    dirty.mark(db, "source_files")
            reports = self._run(limits)
            with store.write() as db:
                db.execute("update sources set synced_at = now() where removed_at is null")
                behind = db.value("select count(*) from unreported")
            if reports and behind and len(limits.assets) == len(UPSTREAM):
                from memory_assets.defs.runner import report_history

                report_history(store, HISTORY_SECONDS)
        return reports

    def _run(self, limits: Limits, *, may_approve: bool = True) -> list[tuple[str, Report]]:
        steps = due_steps(self._store, limits)
        if (first := next(steps, None)) is None:
            return []
        # Dagster takes a second to import, which an idle sync never pays.
        from memory_assets.defs.runner import run_steps

        return run_steps(self._store, chain([first], steps), may_approve=may_approve)

    def _summarise(self, reports: list[tuple[str, Report]]) -> SyncSummary:
        def total(name: str) -> Counter[str]:
            return sum((report.counts for asset, report in reports if asset == name), Counter())

        scan, facets, queue = total("source_files"), total("facets"), total("memory_queue")
        with self._store.read() as db:
            pending = db.value("select count(*) from memory_queue where status = 'pending'")
            sources = db.value("select count(*) from sources where removed_at is null")
        return SyncSummary(
            sources=sources,
            files_read=scan["files"],
            events=scan["events"],
            skipped={
                name.removeprefix("skipped: "): n for name, n in scan.most_common() if name.startswith("skipped: ")
            },
            problems=scan["problems"],
            chunks_extracted=facets["chunks_extracted"],
            model_calls=facets["model_calls"],
            dropped=facets["dropped"],
            proposed=queue["proposed"],
            auto_approved=queue["auto_approved"],
            pending=pending,
            waiting=_waiting(reports),
        )


def _limits(first: date | None, last: date | None, until: str | None) -> Limits:
    if first and last and first > last:
        raise InvalidInputError(f"The first day, {first}, is after the last, {last}.", "Swap them.")
    return Limits(needed_for(until) if until else frozenset(UPSTREAM), first or date.min, last or date.max)


def _waiting(reports: list[tuple[str, Report]]) -> tuple[str, ...]:
    return tuple({f"{asset}: {report.waiting}": None for asset, report in reports if report.waiting})
