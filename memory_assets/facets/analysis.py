"""From passages to runs: take what the cache holds, and ask an engine for the rest."""

import os
import threading
from collections.abc import Collection, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property

from memory_assets.errors import NotFoundError, UnavailableError
from memory_assets.extraction.engines import Classifier, Engine, analyse, open_engine
from memory_assets.extraction.errors import ConfigurationError, ExtractionError, RateLimitError, UnreachableError
from memory_assets.extraction.memory_types import ChunkKind, MemoryType
from memory_assets.extraction.models import Findings, Usage
from memory_assets.extraction.profiles import Profile
from memory_assets.facets.analysis_types import Prompts
from memory_assets.facets.budget import Budget, is_remote
from memory_assets.facets.passages import Passage, daily_passages, thread_passages
from memory_assets.facets.runs import find_results, run_id, run_rows, save_runs
from memory_assets.models import digest
from memory_assets.reports import Report
from memory_assets.store.database import Store
from memory_assets.store.session import Row

OUTAGE = 5
"""After this many failures in a row, the other chunks wait for the next sync."""
REMEMBERED_FAILURES = 200
LOCAL_BATCH = 100
LOCAL_THREADS = min(os.cpu_count() or 1, 4)
"""The local model runs outside the interpreter's lock, one sentence to a thread."""

_Hopeless = UnavailableError | ConfigurationError | RateLimitError


def should_halt(error: Exception, failures_in_a_row: int) -> bool:
    """Whether an engine's other calls would fail too."""
    return isinstance(error, _Hopeless) or failures_in_a_row >= OUTAGE


@dataclass
class Job:
    """A passage with its engine, and the id of the run of each type that the engine can find in it."""

    passage: Passage
    engine: Engine
    content: str
    """A digest of all that the engine's answer depends on, but for the prompts."""
    run_ids: dict[str, str]
    missing: dict[str, MemoryType] = field(default_factory=dict)
    """The types that were asked for and have no result yet."""

    @property
    def is_paid(self) -> bool:
        return not isinstance(self.engine, Classifier)

    @property
    def tokens(self) -> int:
        """About how many tokens the call will send."""
        return self.engine.estimate(self.passage.conversation, list(self.missing.values()))


@dataclass
class Page:
    jobs: list[Job]
    results: dict[str, Row]
    """By run id. Calls add theirs as they finish."""

    def calls(self) -> list[Job]:
        """The jobs that need an engine. Of passages with the same content, one answers for all."""
        return list({(job.content, job.engine): job for job in self.jobs if job.missing}.values())


class Planner:
    """Decides which engine reads each passage, and which types the cache lacks. It calls no model."""

    def __init__(self, store: Store, types: Collection[str] | None = None) -> None:
        self.store = store
        self.settings = store.settings.extraction.reading
        self.prompts = Prompts.of(store)
        self.types = sorted(self.prompts.types if types is None else types)
        if unknown := set(self.types) - self.prompts.types.keys():
            raise NotFoundError(
                f"There is no analysis type {', '.join(sorted(unknown))}.",
                f"The types are {', '.join(sorted(self.prompts.types))}.",
            )
        self.remote = is_remote(self.settings)
        self.profile = Profile.from_settings(self.settings)
        self.engine = open_engine(self.profile, self.prompts.frame)

    @cached_property
    def _fallback(self) -> Engine:
        return Classifier()

    def pages(self, days: Sequence[date]) -> Iterator[Page]:
        for passages in thread_passages(self.store, days):
            yield self._plan(passages, "thread")
        if any(kind.name in self.types for kind in self._served(self.engine, "daily")):
            for passages in daily_passages(self.store, days, remote=self.remote):
                yield self._plan(passages, "daily")

    def _served(self, engine: Engine, chunk_kind: ChunkKind) -> list[MemoryType]:
        return [k for k in self.prompts.types.values() if k.chunk_kind == chunk_kind and engine.serves(k)]

    def _plan(self, passages: list[Passage], chunk_kind: ChunkKind) -> Page:
        jobs = []
        for passage in passages:
            engine = self._fallback if self.remote and not passage.allow_remote else self.engine
            content = _content(passage, engine)
            ids = {
                kind.name: run_id(content, kind.name, self.prompts.digests[kind.name], engine.model)
                for kind in self._served(engine, chunk_kind)
            }
            jobs.append(Job(passage, engine, content, ids))
        # Types that were not asked for are looked up too, since relationships cross types.
        with self.store.read() as db:
            results = find_results(db, (key for job in jobs for key in job.run_ids.values()))
        for job in jobs:
            job.missing = {
                name: self.prompts.types[name]
                for name, key in job.run_ids.items()
                if name in self.types and key not in results
            }
        return Page(jobs, results)


def _content(passage: Passage, engine: Engine) -> str:
    """Words said again are read against their own day. Those that a note keeps through an edit were not said again."""
    content, conversation = passage.digest, passage.conversation
    # Only the local engine reads interruptions, so no paid result depends on them.
    if isinstance(engine, Classifier) and (cut := [m.id for m in conversation.messages if m.interrupted]):
        content = digest(content, *cut)
    if conversation.channel != "note" and engine.reads_date(conversation):
        return digest(content, str(passage.day))
    return content


class Caller:
    """Makes a page's calls and saves each result. A failure is noted in the report, and leaves no run."""

    def __init__(self, planner: Planner, report: Report, dagster_run_id: str | None) -> None:
        self._store = planner.store
        self._concurrency = planner.settings.concurrency
        self._budget = Budget(planner.store, planner.settings.daily_token_cap)
        self._report = report
        self._dagster_run_id = dagster_run_id
        self._halted: set[Engine] = set()
        self._failures = 0
        self._lock = threading.Lock()
        with self._store.read() as db:
            self._failed_before = (db.get_meta("failed_chunks") or "").split()
        self._failed_now: list[str] = []

    def complete(self, page: Page) -> Iterator[None]:
        """Yields as each call ends, so that progress is reported from the caller's thread."""
        calls = page.calls()
        free = [job for job in calls if not job.is_paid]
        with _threads(LOCAL_THREADS) as pool:
            for start in range(0, len(free), LOCAL_BATCH):
                rows = []
                for found, _ in pool.map(self._call, free[start : start + LOCAL_BATCH]):
                    rows += found
                    yield
                self._save(page, rows, Usage())
        with _threads(self._concurrency) as pool:
            yield from pool.map(lambda job: self._pay(page, job), (job for job in calls if job.is_paid))
        if self._failed_now:
            with self._store.write() as db:
                failed = [*self._failed_before, *self._failed_now]
                db.set_meta("failed_chunks", " ".join(failed[-REMEMBERED_FAILURES:]))

    def _pay(self, page: Page, job: Job) -> None:
        if job.engine in self._halted:
            return
        try:
            with self._budget.reserve(job.tokens):
                self._save(page, *self._call(job))
        except UnavailableError as error:
            self._note(job, error)

    def _call(self, job: Job) -> tuple[list[Row], Usage]:
        if job.engine in self._halted:
            return [], Usage()
        try:
            findings = analyse(job.engine, job.passage.conversation, job.missing)
        except (ExtractionError, UnavailableError) as error:
            self._note(job, error)
            return [], error.usage if isinstance(error, ExtractionError) else Usage()
        self._count(findings)
        rows = run_rows(job.passage, job.run_ids, job.missing.values(), job.engine.model, findings)
        return list(rows), findings.usage

    def _save(self, page: Page, rows: list[Row], usage: Usage) -> None:
        if not rows and not usage.calls:
            return
        with self._store.write() as db:
            save_runs(db, rows, self._dagster_run_id)
            self._budget.charge(usage)
        with self._lock:
            page.results.update({row["id"]: row["result"] for row in rows})
            self._report.counts.update(
                model_calls=usage.calls, input_tokens=usage.input_tokens, output_tokens=usage.output_tokens
            )

    def _count(self, findings: Findings) -> None:
        with self._lock:
            self._failures = 0 if findings.usage.calls else self._failures
            self._report.counts.update(
                chunks_extracted=1, dropped=len(findings.dropped), truncated=int(findings.truncated)
            )

    def _note(self, job: Job, error: ExtractionError | UnavailableError) -> None:
        with self._lock:
            if isinstance(error, UnreachableError):
                self._failures += 1
            elif not isinstance(error, _Hopeless) and job.passage.chunk_id not in self._failed_before:
                # A chunk that failed before is no sign of an outage, or a few would hold up all behind them.
                self._failures += 1
                self._failed_now.append(job.passage.chunk_id)
            if job.engine not in self._halted:
                self._report.waiting = str(error)
            if should_halt(error, self._failures):
                self._halted.add(job.engine)


@contextmanager
def _threads(count: int) -> Iterator[ThreadPoolExecutor]:
    """After Ctrl-C no new call starts, and paid ones under way are still saved by their own threads."""
    pool = ThreadPoolExecutor(count)
    try:
        yield pool
    finally:
        pool.shutdown(cancel_futures=True)
