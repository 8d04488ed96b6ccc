"""One conversation with an assistant, gathered message by message and then turned into events."""

import hashlib
import ntpath
import posixpath
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple
from urllib.parse import unquote

from memory_assets.models import Command, Event, FileUse, Problem, Skipped, Turn
from memory_assets.sources.reading.shell_calls import ShellCall
from memory_assets.sources.reading.spans import prose_spans
from memory_assets.sources.reading.times import time_or_none

Action = Literal["read", "edited"]


class Setting(NamedTuple):
    """Where a message was written. An empty value is unknown."""

    session_id: str
    cwd: str = ""
    branch: str = ""
    commit: str = ""
    remote: str = ""


@dataclass
class Message:
    """An event in the making: later records add to its text, tokens and files."""

    external_id: str
    role: Literal["owner", "assistant"]
    text: str
    time: object
    line: int | None
    setting: Setting
    model: str = ""
    context_tokens: int = 0
    context_window: int = 0
    files: dict[str, FileUse] = field(default_factory=dict)
    interrupted: bool = False
    withdrawn: bool = False
    meta: dict[str, Any] = field(default_factory=dict)


class Conversation:
    """Holds only the prose, about a hundredth of a transcript, so that the end can inform the start."""

    def __init__(self, assistant: str, setting: Setting) -> None:
        self.assistant = assistant
        self.setting = setting
        self.title = ""
        self.skipped: Counter[str] = Counter()
        self.problems: list[Problem] = []
        self.answer: Message | None = None
        """The latest reply to the latest prompt."""
        self._messages: dict[str, Message] = {}
        self._files: dict[str, FileUse] = {}
        self._calls: dict[str, ShellCall] = {}

    def prompt(self, external_id: str, text: str, time: object, line: int | None = None) -> Message:
        """Add what the owner typed."""
        self.answer = None
        message = Message(external_id, "owner", text.strip(), time, line, self.setting)
        return self._messages.setdefault(external_id, message)

    def reply(self, external_id: str, text: str, time: object, line: int | None = None) -> Message:
        """Add the assistant's prose. A reply that comes in several parts repeats its id."""
        self.answer = self._messages.get(external_id)
        if self.answer:
            self.answer.text += f"\n\n{text.strip()}"
        else:
            self.answer = Message(external_id, "assistant", text.strip(), time, line, self.setting)
            self._messages[external_id] = self.answer
        self._hand_files_to(self.answer)
        return self.answer

    def abandoned(self, external_id: str, text: str, time: object, *, from_owner: bool) -> None:
        """Add a message that an edit or a retry replaced. A prompt was typed, but no longer stands."""
        if from_owner:
            prompt = self.prompt(external_id, text, time)
            prompt.withdrawn, prompt.meta["extra"] = True, "other-branch"
        else:
            self.skipped["regenerated answer"] += 1

    def unknown_speaker(self, line: int | None = None) -> None:
        """A guess could put words in the owner's mouth, and silence would hide a changed format."""
        cause = f"A message of conversation {self.setting.session_id} has an unknown sender."
        self.problems.append(Problem(cause=cause, remedy="Check for a newer version of memory-assets.", line=line))

    def touch(self, path: str, action: Action, content: str | None = None, folder: str = "") -> None:
        """Note a file for the next reply, with all of its content if that is known."""
        if path:
            path = absolute(path, absolute(folder, self.setting.cwd))
            _record(self._files, FileUse(path=path, action=action, blob=_blob_id(content)))

    def run(self, external_id: str, command: str, time: object, line: int | None = None, folder: str = "") -> ShellCall:
        """Add a shell command. The caller tells the result what came of it."""
        setting = self.setting
        cwd = absolute(folder, setting.cwd)
        call = ShellCall(external_id, setting.session_id, command.strip(), time, line, cwd, setting.remote)
        return self._calls.setdefault(external_id, call)

    def commands(self) -> Iterator[Command]:
        return (call.record(position) for position, call in enumerate(self._calls.values(), 1))

    def interrupt(self) -> None:
        if self.answer:
            self.answer.interrupted = True

    def events(self, *, may_be_scripted: bool = False) -> Iterator[Event]:
        """`may_be_scripted` marks a lone prompt, for tools that a script can drive and leave no trace."""
        messages = list(self._messages.values())
        prompts = [message for message in messages if message.role == "owner"]
        replies = [message for message in messages if message.role == "assistant"]
        if may_be_scripted and len(prompts) == 1:
            prompts[0].meta["one_prompt"] = True
        if replies:
            self._hand_files_to(replies[-1])
        return map(self._event, messages)

    def _hand_files_to(self, reply: Message) -> None:
        for use in self._files.values():
            _record(reply.files, use)
        self._files = {}

    def _event(self, message: Message) -> Event:
        setting, typed = message.setting, message.role == "owner"
        return Event(
            external_id=message.external_id,
            thread_id=setting.session_id,
            channel="agent",
            text=message.text,
            spans=prose_spans(message.text, guess_pastes=typed),
            ts=time_or_none(message.time),
            author="owner" if typed else self.assistant,
            role=message.role,
            title=self.title or None,
            line=message.line,
            cwd=setting.cwd or None,
            remote=setting.remote or None,
            turn=Turn(
                session_id=setting.session_id,
                branch=setting.branch or None,
                commit=setting.commit or None,
                model=message.model or None,
                context_tokens=message.context_tokens or None,
                context_window=message.context_window or None,
                files=tuple(message.files.values()),
                interrupted=message.interrupted,
            ),
            withdrawn=message.withdrawn,
            meta=message.meta,
        )


def tally(skipped: Counter[str]) -> Iterator[Skipped]:
    return (Skipped(reason=reason, count=count) for reason, count in skipped.items())


def absolute(path: str, folder: str) -> str:
    """Joined by the rules of the system that wrote the transcript, which need not be this one."""
    path, folder = local_path(path), local_path(folder)
    rules = ntpath if any(ntpath.splitdrive(part)[0] for part in (path, folder)) else posixpath
    joined: str = path if path.startswith("~") else rules.join(folder, path)
    return joined and rules.normpath(joined)


def local_path(place: str) -> str:
    """A `file://` URI as a path of the system that wrote it. Anything else is a path already."""
    if not place.startswith("file://"):
        return place
    path = "/" + unquote(place.removeprefix("file://").partition("/")[2])
    return path[1:].replace("/", "\\") if re.match("/[A-Za-z]:", path) else path


def _record(files: dict[str, FileUse], use: FileUse) -> None:
    """One entry a path: an edit outranks a read, and a partial read does not forget the content."""
    earlier = files.get(use.path)
    if earlier and use.action == "read":
        use = FileUse(path=use.path, action=earlier.action, blob=use.blob or earlier.blob)
    files[use.path] = use


def _blob_id(content: str | None) -> str | None:
    if content is None:
        return None
    data = content.encode()
    return hashlib.sha1(b"blob %d\0%b" % (len(data), data), usedforsecurity=False).hexdigest()
