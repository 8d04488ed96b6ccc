"""Which days of which assets are done, and whether Dagster has heard.

Telling Dagster takes far longer a day than most work does, so the two are apart: every route notes its days here, and
they are reported when nobody is waiting.
"""

from collections.abc import Collection, Sequence
from datetime import date, timedelta

import orjson

from memory_assets.reports import Report
from memory_assets.store import Row, Session, Store, dirty
from memory_assets.store.batches import ON_DAYS
from memory_assets.store.session import json_list
from memory_assets.sync.graph import Graph, Stage, Work

_FIRST_DAYS = "first_days"
# A day that has gone out of date since is no longer done.
_OWED = """done_days as d where reported_to is distinct from $instance
           and not exists (from dirty as m where m.asset = split_part(d.asset, '/', 1) and m.day = d.day)"""


def note_done(db: Session, stage: Stage, work: Work, report: Report, days: Sequence[date]) -> None:
    if not days:
        return
    parts = {key: key.rpartition("/")[2] for key in stage.outputs}
    keys = [key for key in parts if work.parts is None or parts[key] in work.parts]
    counts = {f"{name} (whole run)": count for name, count in report.counts.items()}
    db.execute(f"delete from done_days where asset in $keys and {ON_DAYS}", keys=keys, days=list(days))
    db.insert(
        "done_days",
        (
            {
                "asset": key,
                "day": day,
                "row_count": report.parts.get(parts[key], report.rows).get(day, 0),
                "code_version": stage.outputs[key].code_version,
                "facts": {**stage.outputs[key].credits, **counts},
                "run_id": work.run_id,
            }
            for key in keys
            for day in days
        ),
    )


def note_empty_days(store: Store, graph: Graph) -> None:
    """A day on which an asset had nothing to do is done too, and is done again by new code."""
    first = first_days(store)[0]
    with store.read() as db:
        if "source_files" in dirty.assets(db) or not db.value("select count(*) from source_files"):
            return
        owed = [
            {"asset": key, "day": day, "row_count": 0, "code_version": output.code_version, "facts": output.credits}
            for stage in graph.values()
            for key, output in (stage.outputs.items() if stage.daily else ())
            for day in db.column(
                """select day::date from generate_series($first, $today, interval 1 day) as days(day)
                   except select day from dirty where asset in $needed
                   except select day from done_days
                   where asset = $key and (row_count > 0 or code_version is not distinct from $version)""",
                first=first,
                today=store.today(),
                needed=sorted(graph.needed_for(stage.name)),
                key=key,
                version=output.code_version,
            )
        ]
        position = db.value("select max(seq) from done_days")
    if owed:
        with store.write() as db:
            if position == db.value("select max(seq) from done_days"):  # Otherwise a stage has run meanwhile.
                db.execute(
                    "delete from done_days where asset || day in (select unnest($owed::json::text[]))",
                    owed=json_list(f"{row['asset']}{row['day']}" for row in owed),
                )
                db.insert("done_days", owed)


def of_run(db: Session, run_id: str, keys: Sequence[str]) -> list[Row]:
    return _rows(db, "from done_days where run_id = $run_id and asset in $keys", run_id=run_id, keys=list(keys))


def unreported(db: Session, instance: str, most_days: int, run_id: str | None = None) -> list[Row]:
    """The newest days that this Dagster instance has yet to hear of, empty ones last: of one run, or of any."""
    return _rows(
        db,
        f"""with owed as (from {_OWED} and ($run_id::text is null or run_id = $run_id))
            from owed where day in (
                select day from owed group by day order by count(run_id) > 0 desc, day desc limit $most)""",
        instance=instance,
        run_id=run_id,
        most=most_days,
    )


def count_unreported(db: Session, instance: str) -> int:
    days: int = db.value(f"select count(distinct day) from {_OWED}", instance=instance)
    return days


def note_reported(db: Session, instance: str, rows: Collection[Row]) -> None:
    db.execute(
        "update done_days set reported_to = $instance where seq in (select unnest($seqs::json::bigint[]))",
        instance=instance,
        seqs=json_list(row["seq"] for row in rows),
    )


def first_days(store: Store) -> list[date]:
    """The first partition, and after it those that were first before an older event came.

    It is the day of the oldest plausible event, or a month before the home was first served if that is earlier.
    """
    with store.read() as db:
        known = [date.fromisoformat(day) for day in (db.get_meta(_FIRST_DAYS) or "").split()]
        first: date = db.value(
            """select least((select min(day) from event_log), (select min(day) from inbox),
                            (select min(day) from command_log), (select min(day) from dirty), $default)""",
            default=known[0] if known else store.today() - timedelta(days=30),
        )
    if first not in known:
        known.insert(0, first)
        with store.write() as db:
            db.set_meta(_FIRST_DAYS, " ".join(map(str, known)))
    return known


def _rows(db: Session, query: str, **parameters: object) -> list[Row]:
    return [row | {"facts": orjson.loads(row["facts"])} for row in db.rows(query, **parameters)]
