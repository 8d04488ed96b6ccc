"""Whether a personal file could be committed, as happens when it is kept with the owner's dotfiles."""

import subprocess
from pathlib import Path

_GIT_SECONDS = 10


def could_be_committed(path: Path) -> bool:
    """Whether the file, or what it links to, lies in a repository that is not known to ignore it."""
    target = path.resolve()
    root = next((folder for folder in target.parents if (folder / ".git").exists()), None)
    # A repository above the owner's whole folder is a sandbox or a backup of the machine.
    if root is None or root in Path.home().resolve().parents:
        return False
    command = ["git", "-c", "core.fsmonitor=false", "check-ignore", "--quiet", str(target)]
    try:
        asked = subprocess.run(
            command, cwd=root, stdin=subprocess.DEVNULL, capture_output=True, timeout=_GIT_SECONDS, check=False
        )
    except (OSError, subprocess.TimeoutExpired):
        return True
    return asked.returncode != 0
