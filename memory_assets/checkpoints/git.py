"""What git remembers of some files. Only history is read, so no hook, filter or monitor of a repository runs."""

import os
import re
import subprocess
from collections import defaultdict
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

TIMEOUT_SECONDS = 10

_GIT = (
    *("git", "--no-pager", "--literal-pathspecs", "--no-optional-locks"),
    *("-c", "core.fsmonitor=false", "-c", f"core.hooksPath={os.devnull}", "-c", "protocol.allow=never"),
    *("-c", "log.showSignature=false", "-c", "log.follow=false"),
)
_LOG = (
    *("log", "--first-parent", "-m", "--root", "--raw", "-z", "--format=%ct"),
    *("--no-abbrev", "--no-renames", "--no-color", "--no-ext-diff", "--no-textconv"),
)
_ENTRY = re.compile(rb"(?P<time>\d+)\0|:\d+ (?P<mode>\d+) \w+ (?P<blob>\w+) \w+\0(?P<path>[^\0]*)\0")


class Version(NamedTuple):
    committed_at: int
    blob: str | None
    """None where the commit removed the file or made it a link."""


def repository_of(folder: Path) -> Path | None:
    return next((parent for parent in (folder, *folder.parents) if os.path.lexists(parent / ".git")), None)


def versions(repository: Path, revision: str, paths: Collection[str]) -> dict[str, list[Version]] | None:
    """Each path's versions up to a revision, newest first. None if git cannot say."""
    environment = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    try:
        output = subprocess.run(
            [*_GIT, *_LOG, "--end-of-options", revision, "--", *paths],
            cwd=repository,
            env=environment | {"GIT_NO_LAZY_FETCH": "1"},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=TIMEOUT_SECONDS,
            check=True,
        ).stdout
    except (OSError, ValueError, subprocess.SubprocessError):
        return None
    found = defaultdict(list)
    time = 0
    for entry in _ENTRY.finditer(output):
        if entry["time"]:
            time = int(entry["time"])
        else:
            blob = entry["blob"].decode() if entry["mode"].startswith(b"100") else None
            found[os.fsdecode(entry["path"])].append(Version(time, blob))
    return dict(found)
