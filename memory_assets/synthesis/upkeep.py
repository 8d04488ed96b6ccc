"""What synthesis adds to the queue, and what it notices at the start of a sync."""

from memory_assets.stages.report import Report
from memory_assets.store import Store


def refresh_synthesis(store: Store) -> None:
    pass


def propose_syntheses(store: Store) -> Report:
    return Report()
