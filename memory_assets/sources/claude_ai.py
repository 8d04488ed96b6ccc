"""Claude.ai: the data export, as a zip, a folder or its `conversations.json`."""

import re

from memory_assets.errors import InvalidInputError
from memory_assets.models import digest
from memory_assets.sources.kind import SourceKind
from memory_assets.sources.reading.branches import split_branches
from memory_assets.sources.reading.chat_export import chat_export
from memory_assets.sources.reading.conversation import Conversation, Setting
from memory_assets.sources.reading.fields import Object, as_keyword, as_name, as_objects, as_text
from memory_assets.sources.reading.times import latest
from memory_assets.sources.reading.wrappers import without

_LINKED_ZIP = re.compile(r"conversations-\d+\.zip")
_PLACEHOLDER = re.compile(r"```\nThis block is not supported[^\n]*\n```\n?")


def _is_manifest(record: Object) -> bool:
    return record.keys().isdisjoint(("chat_messages", "mapping", "text", "type")) and bool(
        _LINKED_ZIP.search(str(record))
    )


def _convert(export: Object) -> Conversation:
    if _is_manifest(export):
        raise InvalidInputError(
            "This is the manifest of an export: it holds links, not conversations.",
            "Download the conversations zips that it links to, and add their folder.",
        )
    if "chat_messages" not in export:
        raise InvalidInputError(
            "A record is not a Claude.ai conversation.", "Add the export without a kind to have it detected."
        )
    thread = as_name(export.get("uuid")) or digest(as_name(export.get("created_at")))
    conversation = Conversation("claude", Setting(thread))
    conversation.title = as_text(export.get("name"))
    messages = {
        as_name(message.get("uuid")) or f"{thread}:{position}": message
        for position, message in enumerate(as_objects(export["chat_messages"]))
    }
    if not messages:
        conversation.skipped["empty conversation"] += 1
        return conversation

    standing, abandoned = _branches(messages, as_name(export.get("current_leaf_message_uuid")))
    time = export.get("created_at")
    for position, identity in enumerate(standing + abandoned):
        message = messages[identity]
        time, sender = message.get("created_at") or time, as_keyword(message.get("sender"))
        from_owner = sender == "human"
        text = _text(message, conversation, from_owner)
        if sender not in ("human", "assistant"):
            conversation.unknown_speaker()
        elif not text:
            conversation.skipped["empty message"] += 1
        elif position >= len(standing):
            conversation.abandoned(identity, text, time, from_owner=from_owner)
        elif from_owner:
            conversation.prompt(identity, text, time)
        else:
            conversation.reply(identity, text, time).model = as_name(export.get("model"))
    return conversation


def _branches(messages: dict[str, Object], leaf: str) -> tuple[list[str], list[str]]:
    parents = {key: as_name(message.get("parent_message_uuid")) for key, message in messages.items()}
    if leaf not in messages:
        leaf = latest({key: message.get("created_at") for key, message in messages.items()})
    return split_branches(parents, leaf)


def _text(message: Object, conversation: Conversation, from_owner: bool) -> str:
    """The top-level text can mix in reasoning and injected blocks, so it serves only where there are none."""
    texts = []
    for block in as_objects(message.get("content")) or [{"type": "text", "text": message.get("text")}]:
        if as_keyword(block.get("type")) == "text":
            texts.append(as_text(block.get("text")).strip())
        else:
            injected = as_keyword(block.get("type")) == "injected_prompt_block"
            conversation.skipped["injected text" if injected else "reasoning or tool use"] += 1
    text = "\n\n".join(filter(None, texts))
    if from_owner:
        return text
    return without(_PLACEHOLDER.sub("", text), "antThinking", "antArtifact")


_LAYOUT = chat_export(lambda record: "chat_messages" in record or _is_manifest(record), _convert)

KIND = SourceKind(
    name="claude-ai",
    description="A Claude.ai data export",
    files=_LAYOUT.files,
    read=_LAYOUT.read,
    detect=_LAYOUT.detect,
)
