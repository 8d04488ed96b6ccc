"""A sync when the agent's work ends, in a process that outlives the session."""

import sys
import time

from memory_assets.publish.agents.hooks import files

QUIET_SECONDS = 120

_LOG = "cache/session-end.log"
_LAST_TURN = "cache/last-turn.txt"


def sync_now(home: str) -> None:
    files.write(home, _LAST_TURN, "")
    _detach(home, "-m", "memory_assets", "--home", home, "sync")


def sync_after_pause(home: str) -> None:
    """For an agent that reports the end of each turn, but not always that of the session."""
    turn = str(time.time_ns())
    if files.write(home, _LAST_TURN, turn):
        _detach(home, "-m", __name__, home, turn)


def is_last_turn(home: str, turn: str, seconds: int) -> bool:
    """Wait, and give way as soon as another turn has ended or a sync has started."""
    for _ in range(seconds):
        time.sleep(1)
        if files.read(home, _LAST_TURN) != turn:
            return False
    return True


def _detach(home: str, *arguments: str) -> None:
    """The output replaces that of the process before."""
    import subprocess

    with open(f"{home}/{_LOG}", "wb") as log:
        subprocess.Popen(
            [sys.executable, "-P", *arguments],
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            cwd=home,
            start_new_session=True,
            creationflags=getattr(subprocess, "DETACHED_PROCESS", 0),
        )


if __name__ == "__main__" and is_last_turn(sys.argv[1], sys.argv[2], QUIET_SECONDS):
    sync_now(sys.argv[1])
