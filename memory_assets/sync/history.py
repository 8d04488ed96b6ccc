"""A long history: the same stages as a range run, with the reporting to Dagster put off."""

from collections.abc import Iterator, Sequence
from datetime import date

from memory_assets.reports import Report
from memory_assets.store import Row, Store, dirty
from memory_assets.sync.allocator import give_back_large_blocks
from memory_assets.sync.stages import run_stage

MANY_EVENTS = 250_000
"""Past this, memory matters more than the time that it takes to hand it back."""


def import_days(
    store: Store, assets: Sequence[str], first: date, last: date, dagster_run_id: str
) -> Iterator[tuple[str, Report]]:
    """Run each asset over its dirty days, and note the non-empty ones as yet to be reported."""
    with store.read() as db:
        if db.value("select (select count(*) from inbox) + (select count(*) from event_log)") > MANY_EVENTS:
            give_back_large_blocks()
    for asset in assets:
        with store.read() as db:
            days = [day for day in dirty.days(db, asset) if first <= day <= last]
        if not days:
            continue
        options = {"dagster_run_id": dagster_run_id} if asset == "facets" else {}
        report = run_stage(store, asset, days, whole=True, **options)
        by_key = {f"{asset}/{part}": rows for part, rows in report.parts.items()} or {asset: report.rows}
        with store.write() as db:
            db.insert(
                "unreported",
                (
                    {"asset": key, "day": day, "row_count": count}
                    for key, rows in by_key.items()
                    for day, count in rows.items()
                    if count and day not in report.deferred
                ),
            )
        yield asset, report


def unreported(store: Store, limit: int) -> list[Row]:
    """The newest of the days that Dagster has yet to hear of."""
    with store.read() as db:
        return db.rows(
            """select asset, day, arg_max(row_count, rowid) as row_count from unreported
               group by asset, day order by day desc, asset limit $limit""",
            limit=limit,
        )


def mark_reported(store: Store, rows: Sequence[Row]) -> None:
    with store.write() as db:
        db.execute(
            "delete from unreported where asset || day in (select unnest($keys::text[]))",
            keys=[f"{row['asset']}{row['day']}" for row in rows],
        )
