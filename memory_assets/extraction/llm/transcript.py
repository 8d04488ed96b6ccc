"""A conversation as the model sees it: the owner's prose in full, and just enough of the rest."""

import json
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby

from memory_assets.extraction.models import Claim, Conversation, Message

GAP = "[…]"
ASSISTANT_CHARACTERS = 600
"""From the end of each run of assistant turns, which is what the owner answers."""
OTHER_CHARACTERS = 1000
CONTEXT_CHARACTERS = 400
ASIDE_CHARACTERS = 80
"""From the start of each piece of code, paste or quotation in the owner's text."""
KNOWN_MEMORIES = 50


def render(conversation: Conversation, known: Sequence[Claim]) -> str:
    """JSON Lines, so that no text can close its message and pose as another. `n` counts from 1."""
    dates = (message.ts.date().isoformat() for message in conversation.messages if message.ts)
    heading = {"channel": conversation.channel, "title": conversation.title, "date": next(dates, None)}
    memories: Iterator[Mapping[str, object]] = (
        {"already_found": claim.memory_entry, "type": claim.type, "link_position": -n}
        for n, claim in enumerate(reversed(known[-KNOWN_MEMORIES:]), 1)
    )
    lines: list[Mapping[str, object]] = [heading, *memories, *_lines(conversation.messages)]
    return "\n".join(
        json.dumps({key: value for key, value in line.items() if value}, ensure_ascii=False, separators=(",", ":"))
        for line in lines
    )


def _lines(messages: Sequence[Message]) -> Iterator[dict[str, object]]:
    spoken = ((n, m) for n, m in enumerate(messages, 1) if m.role != "machine" and m.text.strip())
    for role, group in groupby(spoken, key=lambda numbered: numbered[1].role):
        run = list(group)
        texts = _endings(run) if role == "assistant" else [(n, m, _shown(m)) for n, m in run]
        for n, message, text in texts:
            yield {"n": None if message.context else n, "from": role, "by": message.author, "text": text}


def _endings(run: list[tuple[int, Message]]) -> list[tuple[int, Message, str]]:
    kept: list[tuple[int, Message, str]] = []
    room = ASSISTANT_CHARACTERS
    for n, message in reversed(run):
        text = _abridged(message)
        if kept and len(text) > room:
            break
        kept.insert(0, (n, message, _tail(text, room)))
        room -= len(text)
    return kept


def _shown(message: Message) -> str:
    text = _abridged(message)
    if message.context:
        return _tail(text, CONTEXT_CHARACTERS)
    return text if message.role == "owner" else _head(text, OTHER_CHARACTERS)


def _abridged(message: Message) -> str:
    """The author's prose, with only the start of whatever lies between."""
    pieces = []
    position = 0
    for span in message.prose:
        pieces += [_aside(message.text[position : span.start]), message.text[span.start : span.end]]
        position = span.end
    return "".join([*pieces, _aside(message.text[position:])]).strip()


def _aside(text: str) -> str:
    return f"[not their words: {_head(text.strip(), ASIDE_CHARACTERS)}]" if text.strip() else text


def _head(text: str, length: int) -> str:
    return text if len(text) <= length else text[:length] + GAP


def _tail(text: str, length: int) -> str:
    return text if len(text) <= length else GAP + text[-length:]
