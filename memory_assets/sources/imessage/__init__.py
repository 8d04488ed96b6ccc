"""Apple Messages: a Mac's chat.db, or the same database in an iPhone backup."""

import os
import sqlite3
from collections.abc import Iterator
from pathlib import Path

from memory_assets.models import Problem
from memory_assets.sources.imessage.rows import message_record
from memory_assets.sources.kind import Record, SourceKind
from memory_assets.sources.reading.failures import UNREADABLE, reports_failures
from memory_assets.sources.reading.sqlite import open_sqlite, table_names
from memory_assets.sources.reading.zip_members import also_zipped

_IN_A_BACKUP = "3d/3d0d7e5fb2ce288813306e4d4636395e047a3d28"
_NO_ACCESS = Problem(
    cause="macOS does not let this program read the Messages database.",
    remedy="Give your terminal Full Disk Access in System Settings > Privacy & Security, then restart it.",
)


def files(root: Path) -> list[Path]:
    if not os.path.isdir(root):  # noqa: PTH112 (Path.is_dir raises where access is denied)
        return [root]
    try:
        next(root.iterdir(), None)
    except PermissionError:
        return [root / "chat.db"]  # Reading it explains what to do.
    patterns = ("*.[dD][bB]", "*/*.[dD][bB]", _IN_A_BACKUP, f"*/{_IN_A_BACKUP}")
    found = (file for pattern in patterns for file in root.glob(pattern))
    return sorted(file for file in found if file.name == "chat.db" or _holds_messages(file))


@reports_failures
def read(root: Path, file: Path) -> Iterator[Record]:
    try:
        with open_sqlite(file) as connection:
            if "is_from_me" not in _columns(connection, "message"):
                yield Problem(cause="This is not a Messages database.", remedy="Add ~/Library/Messages/chat.db.")
                return
            rows = connection.execute(_query(connection))
            names = [column[0] for column in rows.description]
            yield from (message_record(dict(zip(names, row, strict=True))) for row in rows)
    except PermissionError:
        yield _NO_ACCESS


def _columns(connection: sqlite3.Connection, table: str) -> set[str]:
    return {row[0] for row in connection.execute("SELECT name FROM pragma_table_info(?)", [table])}


def _query(connection: sqlite3.Connection) -> str:
    """Every message once, with whatever this release's tables say about its sender and chat."""
    tables = table_names(connection)
    selected, joins = ["m.*", "m.ROWID AS row_number"], []
    if "handle" in tables:
        selected.append("(SELECT id FROM handle WHERE ROWID = m.handle_id) AS handle")
    if "chat_message_join" in tables:
        selected.append("j.chat_id")
        joins.append(
            "LEFT JOIN (SELECT message_id, min(chat_id) AS chat_id FROM chat_message_join"
            " GROUP BY message_id) j ON j.message_id = m.ROWID"
        )
        if in_chat := _columns(connection, "chat"):
            wanted = {"guid": "chat_guid", "display_name": "chat_name", "chat_identifier": "chat_identifier"}
            selected += [f"c.{column} AS {alias}" for column, alias in wanted.items() if column in in_chat]
            joins.append("LEFT JOIN chat c ON c.ROWID = j.chat_id")
    if "chat_recoverable_message_join" in tables:
        selected.append("m.ROWID IN (SELECT message_id FROM chat_recoverable_message_join) AS is_deleted")
    return f"SELECT {', '.join(selected)} FROM message m {' '.join(joins)} ORDER BY m.ROWID"


def _holds_messages(file: Path) -> bool:
    try:
        with open_sqlite(file) as connection:
            return "is_from_me" in _columns(connection, "message")
    except PermissionError:
        return file.name == "chat.db"
    except UNREADABLE:
        return False


def discover() -> list[Path]:
    """The folder can be seen without Full Disk Access, though not what is in it."""
    folder = Path.home() / "Library" / "Messages"
    return [folder / "chat.db"] if os.path.isdir(folder) and files(folder) else []  # noqa: PTH112


KIND = also_zipped(
    SourceKind(
        name="imessage",
        description="Apple Messages: chat.db, or an unencrypted iPhone backup",
        files=files,
        read=read,
        detect=lambda root: any(map(_holds_messages, files(root))),
        discover=discover,
        private=True,
    ),
    needs=lambda path: path.name in ("chat.db", "chat.db-wal", "sms.db", "sms.db-wal"),
)
