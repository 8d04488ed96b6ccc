"""Which text of a `user` record a person typed. Most of it comes from the tool."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from memory_assets.sources.reading.conversation import Message
from memory_assets.sources.reading.fields import Object, as_object, as_objects, as_text, dig
from memory_assets.sources.reading.forms import typed_part
from memory_assets.sources.reading.pastes import gives_role
from memory_assets.sources.reading.wrappers import inside, is_wrapped, unwrapped, without

INTERRUPTION = "[Request interrupted by user"

_CONTEXT = ("system-reminder", "ide_opened_file", "ide_selection", "ide_diagnostics", "local-command-caveat")
_NOT_TYPED = {
    "command output": ("<local-command-std", "<bash-stdout>", "<bash-stderr>"),
    "shell command": ("<bash-input>",),
    "injected text": (
        INTERRUPTION,
        "<task-notification>",
        "<teammate-message",
        "<user-prompt-submit-hook>",
        "Caveat: The messages below were generated",
        "Implement the following plan:",
        "Stop hook feedback:",
        "This session is being continued from",
    ),
}
_ANSWER_END = re.compile(r'"(?=, "|\. You can now|\.?$| user notes:)')
_SKILL = re.compile(r"/?(\w[\w:.-]{0,79})")
_REASON = re.compile(r"the user said:|reason for the rejection:")


class Words(NamedTuple):
    """The typed part of a block, or the reason why there is none."""

    text: str = ""
    extra: str = ""
    """Where it was typed, if not as a prompt."""
    skipped: str = ""
    skill: str = ""
    """The slash command that was run, if it is one that prompts the agent."""


def is_injected(record: Object) -> bool:
    return bool(
        record.get("isMeta")
        or record.get("isCompactSummary")
        or record.get("planContent")
        or record.get("promptSource") in ("system", "sdk")
        or dig(record, "origin", "kind") not in (None, "human")
    )


def is_notice(text: str) -> bool:
    """Whether there is nothing typed behind a launcher's blocks either."""
    rest = unwrapped(text)
    return rest == "Tool loaded." or rest.startswith(_NOT_TYPED["injected text"])


def scripted(prompts: list[Message], *, used_tools: bool) -> list[Message]:
    """Which prompts of a session that was started through the SDK are a script's.

    Apps in which people type use the SDK too. Their sessions go on, or at least carry the app's preamble and do work.
    """
    if prompts and gives_role(prompts[0].text):
        return prompts
    return prompts if len(prompts) == 1 and not (prompts[0].wrapped_text and used_tools) else []


def blocks(content: object) -> list[Object]:
    return [{"type": "text", "text": content}] if isinstance(content, str) else as_objects(content)


def typed_words(block: str) -> Words:
    text = without(block, *_CONTEXT)
    if text.startswith(("<command-name>", "<command-message>")):
        arguments = inside(text, "command-args")
        words = Words(arguments, "command-args") if arguments else Words(skipped="slash command")
        # Those that only work the tool, such as /clear, are recorded with their name first.
        name = _SKILL.fullmatch(inside(text, "command-name")) if text.startswith("<command-message>") else None
        return words._replace(skill=f"/{name[1]}") if name else words
    if text.startswith("<user-memory-input>"):
        text = inside(text, "user-memory-input")
    for reason, prefixes in _NOT_TYPED.items():
        if text.startswith(prefixes):
            return Words(skipped=reason)
    if is_wrapped(text):
        return Words(skipped="unknown wrapper")
    return Words(text) if text else Words(skipped="injected text")


def result_text(result: Object) -> str:
    return "\n".join(as_text(block.get("text")) for block in blocks(result.get("content")))


def rejection(result: Object) -> str | None:
    """If the owner refused a tool call, the reason that they typed, which may be empty."""
    if not result.get("is_error"):
        return None
    text = result_text(result)
    if not text.startswith("The user doesn't want to proceed"):
        return None
    reason = without("".join(_REASON.split(text, maxsplit=1)[1:]), *_CONTEXT)
    # Newer versions append advice for the model to the owner's words.
    reason = reason.partition("\n\nNote: The user's next message")[0]
    return "" if reason.startswith("The user wants to clarify") else reason


def typed_answers(asked: Object, result: Object, details: Object) -> Iterator[tuple[str, str]]:
    """Each question of `AskUserQuestion`, with what the owner typed rather than picked, which may be nothing."""
    given, told = as_object(details.get("answers")), result_text(result)
    for question in as_objects(asked.get("questions") or details.get("questions")):
        text = as_text(question.get("question"))
        note = as_text(dig(details, "annotations", text, "notes")).strip()
        answer = given.get(text) if given else _ANSWER_END.split(told.partition(f'"{text}"="')[2], maxsplit=1)[0]
        typed = typed_part(answer, question)
        yield text, "\n\n".join(dict.fromkeys(filter(None, (typed, note))))
