"""The stages of the bridges."""

from memory_assets.stages.report import Report
from memory_assets.store import Store


def refresh_bridges(store: Store) -> None:
    pass


def refresh_connections(store: Store) -> None:
    pass


def sync_mem0(store: Store) -> Report:
    return Report()


def sync_letta(store: Store) -> Report:
    return Report()
