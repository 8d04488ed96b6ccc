"""`daily_summaries` and `weekly_summaries`."""

from collections.abc import Sequence
from datetime import date

from memory_assets.stages.report import Report
from memory_assets.store import Store


def summarise_days(store: Store, days: Sequence[date]) -> Report:
    return Report()


def summarise_weeks(store: Store, days: Sequence[date]) -> Report:
    return Report()
