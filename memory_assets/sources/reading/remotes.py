"""The git remote that a shell command shows its folder to have. It tells whose a folder was, once that is deleted."""

import re

from memory_assets.workspaces import normalise_remote

_URL = r"((?:(?:https?|ssh|git)://)?(?:[^\s/@]{1,200}@)?[\w.-]{1,200}(?::\d+)?[:/][\w~./-]{1,300})"
_GIT = r"\bgit\s+(?:--no-pager\s+)?"
_SIGNS = [
    (re.compile(command), re.compile(output, re.MULTILINE))
    for command, output in (
        (r"\b(?:gh\s+pr|glab\s+mr)\s+create\b", r"^(https://[\w./-]{1,300}?)(?:/-)?/(?:pull|merge_requests)/\d+\s*$"),
        (_GIT + r"push\b", rf"^To {_URL}\s*$"),
        (_GIT + r"(?:fetch|pull)\b", rf"^From {_URL}\s*\n(?:[^\n]{{0,300}}\n){{0,2}}?[^\n]{{0,300}}-> origin/"),
        (_GIT + r"remote\b", rf"^origin\s+{_URL} \((?:fetch|push)\)"),
        (_GIT + r"(?:remote get-url origin|config (?:--get )?remote\.origin\.url)\s*$", rf"\A{_URL}\s*\Z"),
    )
]
_MOVE = re.compile(r"""\b(?:cd|pushd)\s+["']?([^\s"';&|]+)""")
_ELSEWHERE = re.compile(r"\s(?:-C|-R|--repo|--git-dir)[\s=]|\bgit\s+(?:clone|submodule|subtree)\b|\b(?:ssh|docker)\s")
_READ_CHARACTERS = 4000


def remote_shown(command: str, output: str, cwd: str) -> str | None:
    """As `host/owner/repo`. None if the command may have been about another repository."""
    for asks, answer in _SIGNS:
        if asks.search(command) and (found := answer.search(output[:_READ_CHARACTERS])):
            moved = any(target.rstrip("/") != cwd for target in _MOVE.findall(command))
            remote = normalise_remote(found[1])
            if not moved and not _ELSEWHERE.search(command) and "." in remote.partition("/")[0].strip("."):
                return remote
    return None
