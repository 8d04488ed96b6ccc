"""Claude Code's hooks: `python -I -S hook.py start|end HOME AGENT`.

It runs before every session, so it is a script that reads rendered files and imports next to nothing: no database, no
`typing`, not even this package. Whatever happens it exits 0, because a broken memory must not break the agent.
"""

# ruff: noqa: PTH109, PTH123

import os
import sys
from zlib import crc32

BEGIN = "<!-- memory-assets:begin -->"
END = "<!-- memory-assets:end -->"
GENERATED = "<!-- memory-assets:generated"
MEMORY_MARK = "<!-- memory:"

INDEX = "cache/workspaces.tsv"
"""Below the home: a workspace's name, a tab and one of its keys, on each line."""

APPROVED = "cache/approved-lines.txt"
"""Below the home: the checksum of each line that was rendered. Any other line is an edit that awaits review."""

LIMIT = 9500
"""Claude Code cuts what is longer than 10,000 characters down to a preview."""

_CUT = "(More did not fit: ask the `recall` tool.)"


def portable(rendered: str, folder: str | None) -> str:
    """A MEMORY.md for use elsewhere: its links point into `folder`, or with none are plain words.

    One that holds no memory is nothing. The mark of a generated file goes, since it would claim all that follows it.
    """
    lines = []
    for line in rendered.split("\n"):
        if MEMORY_MARK not in line and "](" in line:
            import re

            line = re.sub(
                r"\[([^\]]*)\]\(([^)]+\.md)\)",
                lambda link: f"[{link[1]}](<{folder}/{link[2]}>)" if folder else link[1],
                line,
            )
        if not line.startswith(GENERATED):
            lines.append(line)
    return "\n".join(lines).strip() if MEMORY_MARK in rendered else ""


def checksum(line: str) -> str:
    return f"{crc32(line.strip().encode()):08x}"


def session_memory(home: str, agent: str, cwd: str) -> str:
    """The memory of the workspace that holds `cwd`, and of this agent. The user's is in the rule file."""
    workspace = _workspace(home, cwd)
    folders = [f"{home}/memory/workspaces/{workspace}"] * bool(workspace) + [f"{home}/memory/agents/{agent}"]
    parts = [part for folder in folders if (part := portable(_approved(home, f"{folder}/MEMORY.md"), folder))]
    # The shorter part is whole if it fits into its half, and the longer one has the rest.
    room = LIMIT
    for position, index in enumerate(sorted(range(len(parts)), key=lambda index: len(parts[index]))):
        parts[index] = _shortened(parts[index], room // (len(parts) - position))
        room -= _length(parts[index])
    return "\n".join([BEGIN, "\n\n".join(parts), END, ""]) if parts else ""


def start_sync(home: str) -> None:
    """Leave a sync running that outlives the session. Its output replaces that of the one before."""
    import subprocess

    with open(f"{home}/cache/session-end.log", "wb") as log:
        subprocess.Popen(
            [sys.executable, "-P", "-m", "memory_assets", "--home", home, "sync"],
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            cwd=home,
            start_new_session=True,
            creationflags=getattr(subprocess, "DETACHED_PROCESS", 0),
        )


def main(event: str, home: str, agent: str) -> None:
    if event == "end":
        start_sync(home)
    else:
        os.write(1, session_memory(home, agent, _session_folder()).encode())


def _session_folder() -> str:
    import json

    try:
        return str(json.loads(b"" if sys.stdin.isatty() else sys.stdin.buffer.read())["cwd"])
    except (ValueError, LookupError, TypeError):
        return os.getcwd()


def _workspace(home: str, cwd: str) -> str | None:
    # As a module of its own, which saves importing the package.
    sys.path.append(__file__.rsplit(os.sep, 3)[0])
    workspaces = __import__("workspaces")
    rows = [line.partition("\t") for line in _read(f"{home}/{INDEX}").split("\n")]
    found: str | None = workspaces.workspace_of(cwd, {key: name for name, _, key in rows if key})
    return found


def _approved(home: str, path: str) -> str:
    approved = set(_read(f"{home}/{APPROVED}").split())
    return "\n".join(line for line in _read(path).split("\n") if checksum(line) in approved)


def _shortened(text: str, room: int) -> str:
    if _length(text) <= room:
        return text
    lines = text.split("\n")
    room -= len(_CUT)
    kept = 0
    while (room := room - _length(lines[kept]) - 1) >= 0:
        kept += 1
    return "\n".join([*lines[:kept], _CUT])


def _length(text: str) -> int:
    """As JavaScript counts."""
    return len(text.encode("utf-16-le")) // 2


def _read(path: str) -> str:
    try:
        with open(path, encoding="utf-8", errors="replace") as file:
            return file.read()
    except OSError:
        return ""


if __name__ == "__main__":
    try:
        main(*sys.argv[1:])
    finally:
        os._exit(0)
