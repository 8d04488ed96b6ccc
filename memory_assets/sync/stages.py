"""The function behind each asset, and the bookkeeping around every run of one."""

from collections import Counter
from collections.abc import Callable, Sequence
from datetime import date
from typing import Any

from memory_assets.checkpoints.stage import build_checkpoints
from memory_assets.facets.stage import extract_facets, refresh_types
from memory_assets.ingest.chunks import chunk_days, chunk_threads
from memory_assets.ingest.events import append_events
from memory_assets.ingest.scan import scan_sources
from memory_assets.journal.stages import summarise_days, summarise_weeks
from memory_assets.publish.bridges.stages import refresh_bridges, refresh_connections, sync_letta, sync_mem0
from memory_assets.publish.changes import propose_syntheses, refresh_synthesis
from memory_assets.publish.files import write_memory_files
from memory_assets.reports import Report
from memory_assets.review.queue import refresh_queue
from memory_assets.search.index.stages import (
    embed_days,
    index_facets,
    index_keywords,
    index_memories,
    refresh_index,
)
from memory_assets.store import Store, dirty
from memory_assets.sync.graph import DAILY, downstream


def build_queue(store: Store, *, may_approve: bool = True) -> Report:
    propose_syntheses(store)
    return refresh_queue(store, may_approve=may_approve)


def count_memories(store: Store) -> Report:
    """The gate is the view `memories`, so there is nothing to copy: this asset's check is its work."""
    with store.read() as db:
        return Report(counts=Counter(memories=db.value("select count(*) from memories")))


def publish_files(store: Store, scopes: Sequence[str] | None = None) -> Report:
    """Write the MEMORY.md files, and the copies that connected agents load."""
    with store.lock("files"):
        try:
            return write_memory_files(store, scopes)
        finally:  # One unwritable file must not keep a withdrawn memory in the agents' copies.
            refresh_connections(store)


def index_claims(store: Store) -> Report:
    index_facets(store)
    return index_memories(store)


STAGES: dict[str, Callable[..., Report]] = {
    "source_files": scan_sources,
    "raw_events": append_events,
    "thread_chunks": chunk_threads,
    "daily_chunks": chunk_days,
    "keyword_index": index_keywords,
    "checkpoints": build_checkpoints,
    "facets": extract_facets,
    "memory_queue": build_queue,
    "approved_memories": count_memories,
    "memory_files": publish_files,
    "memory_index": index_claims,
    "mem0": sync_mem0,
    "letta": sync_letta,
    "daily_summaries": summarise_days,
    "weekly_summaries": summarise_weeks,
    "embeddings": embed_days,
}


def run_stage(store: Store, asset: str, days: Sequence[date] = (), *, whole: bool = True, **options: Any) -> Report:
    """Run an asset's function, clear its dirty marks and pass them downstream.

    A run of only some types or scopes is not `whole`, and leaves the asset dirty.
    """
    with store.running(asset):
        with store.read() as db:
            up_to = dirty.latest(db)
        report = STAGES[asset](store, days, **options) if asset in DAILY else STAGES[asset](store, **options)
        if asset == "source_files":
            return report  # It marks the days that it touches itself.
        with store.write() as db:
            unfinished = not whole or (report.waiting is not None and asset not in DAILY)
            if not unfinished:
                dirty.clear(db, asset, set(days) - report.deferred, up_to)
            if report.waiting or report.deferred:
                dirty.defer(db, asset, report.deferred)
            db.set_meta(f"waiting/{asset}", report.waiting)
            for child in downstream(asset):
                dirty.mark(db, child, days if child in DAILY else [None])
        return report


def notice_changes(store: Store) -> None:
    """Mark what has gone out of date with no file changing: prompts, models, the index, the date, hand edits."""
    refresh_types(store)
    refresh_index(store)
    refresh_synthesis(store)
    refresh_bridges(store)
