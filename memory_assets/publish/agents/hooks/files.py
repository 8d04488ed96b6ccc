"""The files below the home that stand in for the database, and those that the hooks keep for themselves."""

from zlib import crc32

from memory_assets.workspaces import workspace_of

WORKSPACES = "cache/workspaces.tsv"
"""A workspace's name and one of its keys, on each line."""

APPROVED = "cache/approved-lines.txt"
"""The checksum of each line that was rendered. Any other line is an edit that awaits review."""

REMINDERS = "cache/reminders.tsv"
"""A `Reminder` on each line."""

IN_RULES = "cache/in-rules.tsv"
"""An agent, and the ids of the memories in its rule file, on each line."""

WAITING = "cache/cards-waiting.txt"
"""How many cards review offers."""

PREPARED = (WORKSPACES, APPROVED, REMINDERS, IN_RULES, WAITING)

SESSIONS = "cache/agent-sessions"
"""A file for each recent session, with the ids of the memories that it has been given."""


def checksum(line: str) -> str:
    return f"{crc32(line.strip().encode()):08x}"


def read(home: str, name: str) -> str:
    try:
        with open(f"{home}/{name}", encoding="utf-8", errors="replace") as file:
            return file.read()
    except OSError:
        return ""


def write(home: str, name: str, text: str) -> bool:
    """Whether it could be written. In a sandbox the home may be read-only, and the hooks still speak."""
    try:
        with open(f"{home}/{name}", "w", encoding="utf-8") as file:
            file.write(text)
    except OSError:
        return False
    return True


def rows(home: str, name: str) -> list[list[str]]:
    return [line.split("\t") for line in read(home, name).split("\n") if line]


def workspace_at(home: str, folder: str) -> str | None:
    return workspace_of(folder, {"\t".join(key): name for name, *key in rows(home, WORKSPACES)})
