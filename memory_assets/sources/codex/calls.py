"""What a tool call holds: shell commands, in its arguments or in a script for the `exec` tool, or questions."""

import re
import shlex
from collections.abc import Iterator
from contextlib import suppress
from pathlib import PurePosixPath

from memory_assets.errors import InvalidInputError
from memory_assets.sources.reading.fields import Object, as_name, as_object, as_objects, as_text, dig
from memory_assets.sources.reading.forms import typed_part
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


def typed_answers(form: Object, output: Object) -> Iterator[tuple[str, str]]:
    """Each question of `request_user_input`, with what the owner typed rather than picked, which may be nothing."""
    with suppress(InvalidInputError):
        given = parse_json(as_name(output.get("output"))) if form else {}
        for question in as_objects(form.get("questions")):
            typed = typed_part(dig(given, "answers", as_name(question.get("id")), "answers"), question)
            typed = typed.removeprefix("None of the above").strip().removeprefix("user_note:").strip()
            yield as_text(question.get("question")), "" if question.get("isSecret") else typed


def _unquoted(literal: str) -> str:
    if literal.startswith("'"):
        literal = '"' + literal[1:-1].replace("\\'", "'").replace('\\"', '"').replace('"', '\\"') + '"'
    with suppress(InvalidInputError):
        return as_name(parse_json(literal))
    return literal[1:-1]
