"""Which memories a session has in its context, so that none is given twice."""

import os
import time
from collections.abc import Iterable
from contextlib import suppress

from memory_assets.publish.agents.hooks import files
from memory_assets.publish.agents.hooks.opening import memory_ids

_KEPT_SECONDS = 14 * 86_400


def at_start(home: str, agent: str, opening: str) -> set[str]:
    """Those in the agent's rule file, and in what the start hook prints."""
    in_rules = (id_ for name, *ids in files.rows(home, files.IN_RULES) if name == agent for id_ in ids)
    return {*in_rules, *memory_ids(opening)}


def given(home: str, session: str) -> set[str] | None:
    """None for a session whose start was not seen."""
    noted = files.read(home, _file(session)) if session else ""
    return set(noted.split()) if noted else None


def note(home: str, session: str, ids: Iterable[str]) -> None:
    if session:
        with suppress(OSError):
            os.mkdir(f"{home}/{files.SESSIONS}")
        files.write(home, _file(session), " ".join(ids) + "\n")


def drop_old(home: str) -> None:
    with suppress(OSError), os.scandir(f"{home}/{files.SESSIONS}") as entries:
        for entry in entries:
            if entry.stat().st_mtime < time.time() - _KEPT_SECONDS:
                os.unlink(entry)


def _file(session: str) -> str:
    return f"{files.SESSIONS}/{files.checksum(session)}"
