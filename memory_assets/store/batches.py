"""Days in groups that one short transaction can hold."""

from collections.abc import Iterator, Sequence
from datetime import date

from memory_assets.reports import progress
from memory_assets.store import Session, Store

ON_DAYS = "day between list_min($days) and list_max($days) and day in (select unnest($days))"
"""A filter on `$days`. The bounds let DuckDB skip most of a long history unread."""

ROWS_PER_BATCH = 50_000


def day_batches(store: Store, table: str, days: Sequence[date], label: str) -> Iterator[list[date]]:
    """The days, newest first, in batches of a bounded number of a table's rows."""
    with store.read() as db:
        sizes = rows_by_day(db, table, days)
    batch: list[date] = []
    rows = 0
    for done, day in enumerate(sorted(days, reverse=True), 1):
        batch.append(day)
        rows += sizes.get(day, 0)
        if rows >= ROWS_PER_BATCH or done == len(days):
            yield batch
            progress(label, done, len(days))
            batch, rows = [], 0


def rows_by_day(db: Session, table: str, days: Sequence[date]) -> dict[date, int]:
    return db.pairs(f"select day, count(*) from {table} where {ON_DAYS} group by day", days=list(days)) if days else {}
