"""`checkpoints`: assistant turn boundaries in agent sessions."""

from collections.abc import Sequence
from datetime import date

from memory_assets.stages.report import Report
from memory_assets.store import Store


def build_checkpoints(store: Store, days: Sequence[date]) -> Report:
    return Report()
