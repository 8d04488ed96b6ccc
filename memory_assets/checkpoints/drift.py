"""How the files of a session have changed since a checkpoint, worked out at query time and never stored."""

import hashlib
import os
import re
import stat
from collections.abc import Sequence
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple

from memory_assets.checkpoints import git
from memory_assets.checkpoints.results import Basis, CheckpointFile, FileState
from memory_assets.store import Row

MAX_BYTES = 20_000_000

Finding = tuple[FileState, Basis | None]
_UNKNOWN: Finding = ("unknown", None)


class _OnDisk(NamedTuple):
    blobs: frozenset[str]
    """The ids that the content may have in git or a transcript. None at all for a file that is gone."""
    written_at: float | None


class WorkingTree:
    """Judges the files of some checkpoints of one session, reading each file and asking git only once."""

    def __init__(self, checkpoints: Sequence[Row]) -> None:
        self._unshown = {file["path"] for row in checkpoints for file in row["files"] if not file["blob"]}
        self._folder = checkpoints[0]["first_cwd"]
        self._on_disk = cache(_look_at)
        self._versions = cache(self._ask_git)

    def compare(self, checkpoint: Row) -> tuple[CheckpointFile, ...]:
        found = ((file, *self._judge(file, checkpoint)) for file in checkpoint["files"])
        return tuple(
            CheckpointFile(path=self._shortened(file["path"]), action=file["action"], state=state, basis=basis)
            for file, state, basis in found
        )

    def _judge(self, file: Row, checkpoint: Row) -> Finding:
        now = self._on_disk(file["path"])
        if now is None or not (now.blobs or self._is_in_reach(file["path"])):
            return _UNKNOWN
        if file["blob"]:
            return _state(file["blob"], now), "transcript"
        if now.written_at is not None and now.written_at <= file["seen_at"].timestamp():
            return "unchanged", "clock"
        if file["action"] == "edited":
            return self._judge_edit(file, checkpoint, now)
        if then := self._committed_when_read(file, checkpoint):
            return _state(then, now), "git"
        return _UNKNOWN if now.blobs else ("deleted", "transcript")

    def _committed_when_read(self, file: Row, checkpoint: Row) -> str | None:
        """The commit that the transcript names outranks dates, which a rebase changes."""
        read_at = file["seen_at"].timestamp()
        earlier = [v for v in self._history(file, checkpoint) if v.committed_at <= read_at]
        named = checkpoint["commit_id"] if re.fullmatch(r"[0-9a-f]{7,64}", checkpoint["commit_id"] or "") else None
        if named and (at_start := self._versions(named)) is not None:
            since_start = [v for v in earlier if v.committed_at >= checkpoint["began_at"].timestamp()]
            earlier = since_start or at_start.get(self._in_repository(file["path"]) or "", [])
        return earlier[0].blob if earlier else None

    def _judge_edit(self, file: Row, checkpoint: Row, now: _OnDisk) -> Finding:
        """The first commit after an edit holds it, and perhaps later ones too unless the session made that commit."""
        asked_at, ended_at = int(file["asked_at"].timestamp()), checkpoint["ts"].timestamp()
        later = [v for v in self._history(file, checkpoint) if v.committed_at >= asked_at]
        own = [v for v in later if v.committed_at <= ended_at]
        then = own[0] if own else later[-1] if later else None
        if then is None or then.blob is None:
            return _UNKNOWN
        state = _state(then.blob, now)
        return (state, "git") if own or state != "unchanged" else _UNKNOWN

    def _history(self, file: Row, checkpoint: Row) -> list[git.Version]:
        """On the session's branch, or on the current one if that is gone, as it is after a merge."""
        found = self._versions(f"refs/heads/{checkpoint['branch']}") if checkpoint["branch"] else None
        if found is None:
            found = self._versions("HEAD") or {}
        return found.get(self._in_repository(file["path"]) or "", [])

    def _ask_git(self, revision: str) -> dict[str, list[git.Version]] | None:
        paths = sorted(filter(None, map(self._in_repository, self._unshown)))
        return git.versions(self._repository, revision, paths) if self._repository and paths else None

    @cached_property
    def _repository(self) -> Path | None:
        return git.repository_of(Path(self._folder)) if is_folder(self._folder) else None

    def _in_repository(self, path: str) -> str | None:
        inside = self._repository and Path(path).is_relative_to(self._repository)
        return Path(path).relative_to(self._repository).as_posix() if self._repository and inside else None

    def _is_in_reach(self, path: str) -> bool:
        """Whether a missing file was deleted, rather than left on another machine or in a scratch folder."""
        beside_others = is_folder(self._folder) and Path(path).is_relative_to(self._folder)
        return self._in_repository(path) is not None or (beside_others and is_folder(str(Path(path).parent)))

    def _shortened(self, path: str) -> str:
        inside = self._folder and path.startswith((f"{self._folder}/", f"{self._folder}\\"))
        return path[len(self._folder) + 1 :] if inside else path


def is_folder(path: str | None) -> bool:
    """A relative path, or one from another system, would be looked for in the wrong place."""
    return path is not None and Path(path).is_absolute() and os.path.isdir(path)  # noqa: PTH112 (never raises)


def _state(then: str, now: _OnDisk) -> FileState:
    return "unchanged" if then in now.blobs else "changed" if now.blobs else "deleted"


def _look_at(path: str) -> _OnDisk | None:
    """None for what cannot be read as an ordinary file."""
    try:
        file = Path(path).expanduser()
        if not file.is_absolute():
            return None
        status = file.stat()
        if not stat.S_ISREG(status.st_mode) or status.st_size > MAX_BYTES:
            return None
        content = file.read_bytes()
    except (FileNotFoundError, NotADirectoryError):
        return _OnDisk(frozenset(), None)
    except (OSError, ValueError, RuntimeError):
        return None
    # Git and the agents may both have turned CRLF into LF, and a repository may use either hash.
    objects = [b"blob %d\0%b" % (len(data), data) for data in {content, content.replace(b"\r\n", b"\n")}]
    blobs = (hashlib.new(name, data, usedforsecurity=False) for name in ("sha1", "sha256") for data in objects)
    return _OnDisk(frozenset(blob.hexdigest() for blob in blobs), max(status.st_mtime, status.st_ctime))
