"""ChatGPT: the data export, as a zip, a folder or its `conversations.json`."""

import re

from memory_assets.errors import InvalidInputError
from memory_assets.models import digest
from memory_assets.sources.kind import SourceKind
from memory_assets.sources.reading.branches import split_branches
from memory_assets.sources.reading.chat_export import chat_export
from memory_assets.sources.reading.conversation import Conversation, Setting
from memory_assets.sources.reading.fields import Object, as_keyword, as_name, as_object, as_text, dig
from memory_assets.sources.reading.times import latest

_CITATION = re.compile("\ue200[^\ue200\ue201]*\ue201|[\ue200-\ue204]|【[^【】†]*†[^【】]*】")


def _convert(export: Object) -> Conversation:
    thread = as_name(export.get("conversation_id") or export.get("id"))
    if "mapping" not in export and not (thread and "create_time" in export):
        raise InvalidInputError(
            "A record is not a ChatGPT conversation.", "Add the export without a kind to have it detected."
        )
    nodes = {key: as_object(node) for key, node in as_object(export.get("mapping")).items()}
    conversation = Conversation("chatgpt", Setting(thread or digest(*list(nodes)[:1])))
    conversation.title = as_text(export.get("title"))
    if export.get("is_do_not_remember") or not nodes:
        conversation.skipped["marked do not remember" if nodes else "empty conversation"] += 1
        return conversation

    leaf = as_name(export.get("current_node"))
    if leaf not in nodes:
        leaf = latest({key: dig(node, "message", "create_time") for key, node in nodes.items()})
    parents = {key: as_name(node.get("parent")) for key, node in nodes.items()}
    standing, abandoned = split_branches(parents, leaf)
    time = export.get("create_time")
    for position, key in enumerate(standing + abandoned):
        message = as_object(nodes[key].get("message"))
        if not message:
            continue
        time, identity = message.get("create_time") or time, as_name(message.get("id")) or key
        text, role = _text(message), as_keyword(dig(message, "author", "role"))
        from_owner = role == "user"
        if role not in ("user", "assistant", "system", "tool"):
            conversation.unknown_speaker()
        elif reason := _why_left_out(message, role, text):
            conversation.skipped[reason] += 1
        elif position >= len(standing):
            conversation.abandoned(identity, text, time, from_owner=from_owner)
        elif from_owner:
            conversation.prompt(identity, text, time)
        else:
            model = dig(message, "metadata", "model_slug") or export.get("default_model_slug")
            conversation.reply(identity, _CITATION.sub("", text), time).model = as_name(model)
    return conversation


def _text(message: Object) -> str:
    parts = dig(message, "content", "parts")
    texts = (
        part.get("text") if dig(part, "content_type") == "audio_transcription" else part
        for part in (parts if isinstance(parts, list) else [])
    )
    return "\n".join(filter(None, map(as_text, texts))).strip()


def _why_left_out(message: Object, role: str, text: str) -> str:
    form = as_keyword(dig(message, "content", "content_type")) or "text"
    if form == "user_editable_context":
        return "custom instructions"
    if role == "system" or dig(message, "metadata", "is_visually_hidden_from_conversation"):
        return "injected text"
    if role == "tool":
        return "tool output"
    if message.get("recipient") not in (None, "all"):
        return "tool call"
    if form not in ("text", "multimodal_text"):
        return "reasoning or tool use"
    return "" if text else "empty message"


_LAYOUT = chat_export(lambda record: isinstance(record.get("mapping"), dict), _convert)

KIND = SourceKind(
    name="chatgpt",
    description="A ChatGPT data export",
    files=_LAYOUT.files,
    read=_LAYOUT.read,
    detect=_LAYOUT.detect,
)
