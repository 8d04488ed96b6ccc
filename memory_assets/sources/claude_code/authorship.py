"""Which text of a `user` record a person typed. Most of it comes from the tool."""

import re
from typing import NamedTuple

from memory_assets.sources.reading.fields import Object, as_objects, as_text, dig
from memory_assets.sources.reading.wrappers import inside, is_wrapped, without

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
_REASON = re.compile(r"the user said:|reason for the rejection:")


class Words(NamedTuple):
    """The typed part of a block, or the reason why there is none."""

    text: str = ""
    extra: str = ""
    """Where it was typed, if not as a prompt."""
    skipped: str = ""


def is_injected(record: Object) -> bool:
    return bool(
        record.get("isMeta")
        or record.get("isCompactSummary")
        or record.get("planContent")
        or record.get("promptSource") in ("system", "sdk")
        or dig(record, "origin", "kind") not in (None, "human")
    )


def blocks(content: object) -> list[Object]:
    return [{"type": "text", "text": content}] if isinstance(content, str) else as_objects(content)


def typed_words(block: str) -> Words:
    text = without(block, *_CONTEXT)
    if text.startswith(("<command-name>", "<command-message>")):
        arguments = inside(text, "command-args")
        return Words(arguments, "command-args") if arguments else Words(skipped="slash command")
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
