"""Which assets are out of date, and on which days."""

from collections.abc import Collection, Iterable
from datetime import date, datetime

from memory_assets.store.session import Session


def mark(db: Session, asset: str, days: Iterable[date | None] = (None,)) -> None:
    """Note that an asset must run again. An unpartitioned asset takes no days."""
    db.insert("dirty", ({"asset": asset, "day": day} for day in set(days)))


def mark_history(db: Session, asset: str) -> None:
    """Note that an asset must run again on every day that has events."""
    db.execute("insert into dirty (asset, day) select distinct $asset, day from event_log", asset=asset)


def days(db: Session, *assets: str) -> list[date]:
    """The days on which any of these assets is out of date, newest first."""
    return db.column(
        "select distinct day from dirty where asset in $assets and day is not null order by day desc",
        assets=list(assets),
    )


def assets(db: Session) -> set[str]:
    return set(db.column("select distinct asset from dirty"))


def latest(db: Session) -> int:
    """A position to pass to `clear`, so that a mark made while a stage runs survives it."""
    position: int = db.value("select coalesce(max(seq), 0) from dirty")
    return position


def clear(db: Session, asset: str, done: Collection[date], up_to: int) -> set[date | None]:
    """Remove an asset's marks on these days, or its mark without a day, and return the days that had one."""
    return set(
        db.column(
            """delete from dirty where asset = $asset and seq <= $up_to
               and (day is null or day in (select unnest($done::date[]))) returning day""",
            asset=asset,
            up_to=up_to,
            done=list(done),
        )
    )


def defer(db: Session, asset: str, left: Collection[date]) -> None:
    """Note that an asset was tried just now and had to leave these days, or its mark without a day, for later."""
    db.execute(
        """update dirty set deferred_at = now()
           where asset = $asset and (day is null or day in (select unnest($left::date[])))""",
        asset=asset,
        left=list(left),
    )


def due(db: Session, retry_before: datetime) -> dict[str, list[date | None]]:
    """The marks worth acting on: all but those that were deferred since `retry_before`."""
    return db.pairs(
        """select asset, list(distinct day) from dirty
           where deferred_at is null or deferred_at < $retry_before group by asset""",
        retry_before=retry_before,
    )
