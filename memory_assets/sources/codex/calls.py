"""The shell commands in a tool call: its arguments, or the strings of a script for the `exec` tool."""

import re
import shlex
from contextlib import suppress
from pathlib import PurePosixPath

from memory_assets.errors import InvalidInputError
from memory_assets.sources.reading.fields import Object, as_name, as_object
from memory_assets.sources.reading.json_records import parse_json

_STRING = r"""("(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|`(?:[^`\\$]|\$(?!\{))*`)"""
_SCRIPTED = re.compile(rf"""\b(cmd|workdir)"?:\s*{_STRING}""")
_SHELLS = ("sh", "bash", "zsh", "dash", "fish", "pwsh", "powershell", "cmd")


def arguments(item: Object) -> Object:
    """Those of a function call. A script has none."""
    with suppress(InvalidInputError):
        return as_object(item.get("action") or parse_json(as_name(item.get("arguments") or item.get("input"))))
    return {}


def commands_in(item: Object) -> list[tuple[str, str]]:
    """Each command of a call, with the folder that it names to run in."""
    if given := arguments(item):
        command = command_line(given.get("cmd") or given.get("command"))
        return [(command, as_name(given.get("workdir") or given.get("working_directory")))] if command else []
    found: list[tuple[str, str]] = []
    script = "" if item.get("name") == "apply_patch" else as_name(item.get("input"))
    for key, literal in _SCRIPTED.findall(script):
        if key == "cmd":
            found.append((_unquoted(literal), ""))
        elif found:
            found[-1] = (found[-1][0], _unquoted(literal))
    return [(command, folder) for command, folder in found if command]


def command_line(command: object) -> str:
    """A command as it would be typed, without the `bash -lc` that Codex puts round it."""
    if not isinstance(command, list):
        return as_name(command)
    words = [as_name(word) for word in command]
    is_wrapped = len(words) > 2 and PurePosixPath(words[0].replace("\\", "/")).stem.lower() in _SHELLS
    return words[-1] if is_wrapped and words[-2].lower().endswith(("c", "-command")) else shlex.join(words)


def _unquoted(literal: str) -> str:
    if literal.startswith("'"):
        literal = '"' + literal[1:-1].replace("\\'", "'").replace('\\"', '"').replace('"', '\\"') + '"'
    with suppress(InvalidInputError):
        return as_name(parse_json(literal))
    return literal[1:-1]
