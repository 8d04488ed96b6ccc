"""The commands that Codex ran. A long one ends in a later call that polls it, or in an event of its own."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field

from memory_assets.errors import InvalidInputError
from memory_assets.sources.codex.calls import arguments, command_line, commands_in
from memory_assets.sources.reading.fields import Object, as_name, as_object, as_objects, dig
from memory_assets.sources.reading.json_records import parse_json
from memory_assets.sources.reading.shell_calls import ShellCall

_TOOLS = ("shell", "shell_command", "exec_command", "exec", "container.exec", "local_shell")
_EXIT = re.compile(r"^(?:Process exited with code|Exit code:) (-?\d{1,9})$", re.MULTILINE)
_RUNNING = re.compile(r"^(?:Process|Script) running with (?:session|cell) ID (\w+)", re.MULTILINE)
_STOPPED = re.compile(r"\b(?:rejected|aborted) by (?:the )?user\b")
_BLOCKED = re.compile(r"\bblocked by (?:\w+ )?(?:hook|policy)\b|\bRejected\(")
_NOTICE = 500
_DONE = ("completed", "failed")


@dataclass
class _Process:
    calls: list[ShellCall]
    """A script can run several commands."""
    output: list[str] = field(default_factory=list)


class ShellTracker:
    def __init__(self, run: Callable[[str, str, str], ShellCall]) -> None:
        """`run` adds a command, given the id of its call, its text and its folder."""
        self._run = run
        self._awaited: dict[str, _Process] = {}
        self._running: dict[str, _Process] = {}
        self._calls: dict[str, ShellCall] = {}
        self._scripted: dict[str, list[ShellCall]] = {}
        self._reported: set[str] = set()

    def call(self, item: Object) -> None:
        name, tool = as_name(item.get("call_id")), item.get("name", "local_shell")
        if tool in ("write_stdin", "wait"):
            given = arguments(item)
            if process := self._running.pop(as_name(given.get("session_id", given.get("cell_id"))), None):
                self._awaited[name] = process
        elif tool in _TOOLS:
            found = [step for step in commands_in(item) if not step[0].startswith("apply_patch")]
            calls = [self._run(f"{name}:{n}" if n else name, *step) for n, step in enumerate(found)]
            self._awaited[name] = _Process(calls)
            for call in calls:
                self._calls[name] = call
                if tool == "exec":
                    self._scripted.setdefault(call.command, []).append(call)

    def output(self, item: Object) -> None:
        process = self._awaited.pop(as_name(item.get("call_id")), None)
        if process is None:
            return
        head, text, code = _parts(item.get("output"))
        process.output.append(text)
        if running := _RUNNING.search(head):
            self._running[running[1]] = process
            return
        for call in process.calls:
            if call.external_id in self._reported:
                continue
            if _STOPPED.search(head):
                call.stopped()
            elif code is None and _BLOCKED.search(head):
                call.blocked(head + text)
            elif len(process.calls) == 1:
                _end(call, head, "".join(process.output), code)

    def ended(self, event: Object) -> None:
        """Codex's own report, which outranks what the model was shown. A command in a script has a new id here."""
        name, command = as_name(event.get("call_id") or event.get("id")), command_line(event.get("command"))
        if event.get("source") in ("user_shell", "unified_exec_interaction") or not (command or name in self._calls):
            return
        scripted = self._scripted.get(command)
        call = scripted.pop() if scripted else self._calls.get(name)
        call = call or self._run(name, command, as_name(event.get("cwd")))
        self._reported.add(call.external_id)
        code, status = event.get("exit_code"), as_name(event.get("status")) or "completed"
        output = as_name(event.get("aggregated_output")) or as_name(event.get("stdout")) + as_name(event.get("stderr"))
        if status == "declined" or code == 130:
            call.stopped()
        elif status in _DONE:
            call.exited(code if isinstance(code, int) else None, output, failed=status == "failed")


def _parts(output: object) -> tuple[str, str, int | None]:
    """Codex's notice in front of an output, the output, and the exit code if it is given."""
    text = as_name(output) or "".join(as_name(block.get("text")) for block in as_objects(output))
    head, found, body = text.partition("\nOutput:\n")
    if not found:
        head, body = ("", text) if text.startswith("{") else (text[:_NOTICE], text[_NOTICE:])
    if status := _EXIT.search(head):
        return head, body, int(status[1])
    with suppress(InvalidInputError):
        result = as_object(parse_json(body)) if body.startswith("{") else {}
        code = result.get("exit_code", dig(result, "metadata", "exit_code"))
        if isinstance(code, int):
            return head, as_name(result.get("output")), code
    return head, body, None


def _end(call: ShellCall, head: str, output: str, code: int | None) -> None:
    if code == 130:
        call.stopped()
    elif code is not None:
        call.exited(code, output)
    elif head.startswith("Script"):
        call.printed(output)
    elif "failed" in head:
        call.exited(None, head + output, failed=True)
