"""`commands`: store the shell commands that have been read, each once."""

from collections import Counter
from collections.abc import Sequence
from datetime import date

from memory_assets.reports import Report
from memory_assets.store import Session, Store
from memory_assets.store.batches import ON_DAYS, day_batches, rows_by_day

_READING = ("command", "cwd", "position", "outcome", "exit_code", "error", "remote_seen", "line")
"""What a later reading of the same file may know better: the command has ended since, or the reader has improved."""


def append_commands(store: Store, days: Sequence[date]) -> Report:
    counts: Counter[str] = Counter()
    for batch in day_batches(store, "command_inbox", days, "Storing commands"):
        with store.lock("inbox"), store.write() as db:
            settle_commands(db)
            db.execute(
                f"delete from command_log where id in (select id from command_inbox where {ON_DAYS})", days=batch
            )
            counts["appended"] += db.value(
                f"""insert into command_log by name
                    select * replace (nextval('tick') as seq)
                    from (select * from command_inbox where {ON_DAYS} order by day desc, seq)""",
                days=batch,
            )
            db.execute(f"delete from command_inbox where {ON_DAYS}", days=batch)
    with store.read() as db:
        return Report(rows=rows_by_day(db, "command_log", days), counts=counts)


def settle_commands(db: Session) -> list[date]:
    """Leave only news in the inbox, and return its days. A fork's copy of a command is no news."""
    db.execute(
        """delete from command_inbox where rowid in (
               select rowid
               from (select rowid, id, seq, min(seq) over (partition by id, path) as first from command_inbox)
               qualify row_number() over (partition by id order by first, seq desc) > 1)"""
    )
    same = " and ".join(f"i.{column} is not distinct from c.{column}" for column in _READING)
    db.execute(
        f"""delete from command_inbox i using command_log c
            where c.id = i.id and case
                when c.path = i.path and c.source_id = i.source_id then {same}
                else exists (select 1 from source_files f where f.source_id = c.source_id and f.path = c.path)
                    or c.thread_id <> i.thread_id end"""
    )
    # A memory must not lose the quote that it was approved on.
    db.execute(
        """delete from command_inbox i using decisions d
           where d.event_id = i.id and not contains(concat_ws(chr(10), i.command, i.error), d.quote)"""
    )
    db.execute("update command_inbox i set ts = c.ts, day = c.day from command_log c where c.id = i.id")
    return db.column("select distinct day from command_inbox")
