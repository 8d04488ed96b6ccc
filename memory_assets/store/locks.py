"""Locks that hold across threads and processes, and that a killed process releases."""

import fcntl
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from memory_assets.errors import StoreError


class BusyError(StoreError):
    """Another process held a lock for longer than the caller would wait."""


@contextmanager
def file_lock(path: Path, *, shared: bool = False, timeout: float | None = None) -> Iterator[None]:
    """Hold a lock on a file of its own. Without a timeout, wait for as long as it takes."""
    mode = fcntl.LOCK_SH if shared else fcntl.LOCK_EX
    deadline = None if timeout is None else time.monotonic() + timeout
    pause = 0.001
    with path.open("a") as handle:
        while True:
            try:
                fcntl.flock(handle, mode | fcntl.LOCK_NB)
                break
            except BlockingIOError:
                if deadline is not None and time.monotonic() >= deadline:
                    raise BusyError(
                        f"Another memory process holds {path}.", "Wait for it to finish, then try again."
                    ) from None
                time.sleep(pause)
                pause = min(pause * 1.5, 0.02)
        yield


@contextmanager
def read_write_lock(path: Path, *, shared: bool, timeout: float | None = None) -> Iterator[None]:
    """Many readers or one writer. All pass a gate first, where a waiting writer holds back new readers."""
    with ExitStack() as held:
        with file_lock(path.with_suffix(".gate"), timeout=timeout):
            held.enter_context(file_lock(path, shared=shared, timeout=timeout))
        yield


def is_awaited(path: Path) -> bool:
    """For the holder of a read-write lock: whether anyone stands at its gate."""
    return is_held(path.with_suffix(".gate"))


def is_held(path: Path) -> bool:
    """Whether some live process holds this lock."""
    try:
        with file_lock(path, timeout=0):
            return False
    except BusyError:
        return True
