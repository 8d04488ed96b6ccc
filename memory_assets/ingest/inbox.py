"""Compare freshly read rows with what is stored, so that only news stays in the inbox."""

from collections.abc import Collection, Mapping
from datetime import date
from pathlib import Path

from memory_assets.ingest.rereading import take_improvements
from memory_assets.ingest.templates import mark_templates
from memory_assets.store import Session, dirty
from memory_assets.store.session import json_list


def settle(db: Session, vanished: list[tuple[str, str]], today: date) -> int:
    """Sort out the rows read since the last call, mark the days that they touch, and count the new events."""
    settled = int(db.get_meta("settled") or 0)
    last = db.value("select max(seq) from inbox")
    gone = ["".join(file) for file in vanished]
    db.execute("delete from inbox where seq not in (select min(seq) from inbox group by id)")
    touched = _follow_moves(db) + _follow_renames(db, gone)
    improved = take_improvements(db)
    touched += improved + _update_turns(db) + _retire(db, vanished)
    _drop_known(db)
    touched += mark_templates(db, settled, improved)
    _date_rows(db, settled, today)
    db.execute(
        """update sources set allow_remote = false where allow_remote and not remote_chosen
           and id in (select source_id from inbox where channel in ('message', 'mail', 'calendar'))"""
    )
    new_days = db.column("select distinct day from inbox where seq > $settled", settled=settled)
    dirty.events_changed(db, new_days + days_of(db, touched))
    db.set_meta("settled", str(max(last or 0, settled)))
    dirty.files_settled(db)
    count: int = db.value("select count(*) from inbox where seq > $settled", settled=settled)
    return count


def days_of(db: Session, event_ids: list[str]) -> list[date]:
    if not event_ids:
        return []
    return db.column("select distinct day from event_log where id in (select unnest($ids))", ids=event_ids)


def _follow_moves(db: Session) -> list[str]:
    """A known event keeps its location unless it moved within that file, or that file or source is gone."""
    elsewhere = db.column(
        "select distinct l.path from inbox i join locations l on l.event_id = i.id where l.path <> i.path"
    )
    return db.column(
        """
        update locations l
        set source_id = i.source_id, path = i.path, line = i.line, identity = i.identity, document = i.document
        from inbox i
        where l.event_id = i.id and (
            (l.path = i.path and l.source_id = i.source_id and l.line is distinct from i.line)
            or l.path in (select unnest($missing::text[]))
            or not exists (select 1 from sources s where s.id = l.source_id and s.removed_at is null))
        returning l.event_id
        """,
        missing=[path for path in elsewhere if not Path(path).exists()],
    )


def _follow_renames(db: Session, gone: list[str]) -> list[str]:
    """A new note with the very text of a vanished one is that note, with its history."""
    if not gone:
        return []
    return db.column(
        """
        update locations l set identity = r.identity, path = r.path, document = r.document
        from (
            select old.identity as old_identity, i.identity, i.path, i.document
            from locations old
            join event_log e on e.id = old.event_id
            join inbox i on i.text = e.text and i.stated_role is not distinct from e.stated_role
            where old.is_head and old.document is not null and i.document is not null
                and old.source_id || old.path in (select unnest($gone))
                and i.identity not in (select identity from locations)
            qualify dense_rank() over (partition by e.text order by old.path)
                = dense_rank() over (partition by e.text order by i.path)
        ) r
        where l.identity = r.old_identity
        returning l.event_id
        """,
        gone=gone,
    )


def _update_turns(db: Session) -> list[str]:
    """A live session tells more as it goes on: its title, that a turn was interrupted, or not its only one."""
    return db.column(
        """
        update event_log e set turn = i.turn, meta = i.meta, title = coalesce(i.title, e.title)
        from inbox i join locations l on l.event_id = i.id and l.path = i.path
        where e.id = i.id and i.turn is not null
            and (e.turn::text is distinct from i.turn::text or e.meta::text is distinct from i.meta::text
                or e.title is distinct from coalesce(i.title, e.title))
        returning e.id
        """
    )


def _retire(db: Session, vanished: list[tuple[str, str]]) -> list[str]:
    """A deleted note, or anything in a file now excluded, has no current version.

    A deleted transcript changes nothing: agents expire their own.
    """
    if not vanished:
        return []
    retired = """source_id || path in (select unnest($gone))
                 and (document is not null or path in (select unnest($excluded::text[])))"""
    files = {"gone": ["".join(file) for file in vanished], "excluded": [p for _, p in vanished if Path(p).exists()]}
    db.execute(f"delete from inbox where {retired}", **files)
    return db.column(f"update locations set is_head = false where is_head and {retired} returning event_id", **files)


def retire_documents(db: Session, kept: Mapping[tuple[str, str], Collection[str]]) -> list[date]:
    """A file may hold many notes, as a zip does. One that it no longer holds has no current version."""
    retired = db.column(
        """update locations set is_head = false
           where is_head and document is not null and source_id || path in (select unnest($files::json::text[]))
               and source_id || path || document not in (select unnest($kept::json::text[]))
           returning event_id""",
        files=json_list("".join(file) for file in kept),
        kept=json_list("".join((*file, document)) for file, documents in kept.items() for document in documents),
    )
    return days_of(db, retired)


def _drop_known(db: Session) -> None:
    """Drop what is stored already, except an earlier version that its own file has gone back to."""
    db.execute(
        """
        delete from inbox where seq in (
            select i.seq
            from (select *, max(seq) over (partition by identity) as last_seq
                  from (select id, identity, path, seq from inbox)) i
            join locations known on known.event_id = i.id
            left join locations head on head.identity = i.identity and head.is_head
            where known.is_head or i.seq < i.last_seq or head.path <> i.path
        )
        """
    )
    # A cancellation of something that was never read has nothing to retract.
    db.execute(
        """delete from inbox where withdrawn and text = '' and identity not in (select identity from locations)
               and identity not in (select identity from inbox where not withdrawn)"""
    )
    if db.value("select count(*) from inbox where document is not null"):
        # The id of a renamed note still hashes its old name, so compare the text.
        db.execute(
            """delete from inbox i using locations head, event_log e
               where i.document is not null and head.identity = i.identity and head.is_head
                   and e.id = head.event_id and e.text = i.text"""
        )


def _date_rows(db: Session, settled: int, today: date) -> None:
    db.execute(
        """update inbox set ts = seen_at, day = $today
           where seq > $settled and document is not null and identity in (select identity from locations)""",
        settled=settled,
        today=today,
    )
    db.execute("update inbox i set day = e.day from event_log e where e.id = i.id")
    db.execute(
        """update inbox set day = least((select min(day) from inbox), (select min(day) from event_log), $today)
           where day is null""",
        today=today,
    )
