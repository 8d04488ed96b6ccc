"""DiscordChatExporter's JSON: one channel in a file, with everyone's messages."""

import io
import re
from collections.abc import Iterator
from typing import Any

import ijson

from memory_assets.errors import InvalidInputError
from memory_assets.models import Event, Problem, Skipped
from memory_assets.sources.discord.snowflakes import snowflake_time
from memory_assets.sources.kind import Record
from memory_assets.sources.reading import limits
from memory_assets.sources.reading.chat_spans import chat_spans
from memory_assets.sources.reading.exports import Part, Utf8Stream
from memory_assets.sources.reading.fields import Object, as_name, as_object, as_text
from memory_assets.sources.reading.times import time_or_none

_WRITTEN = ("default", "reply", "0", "19")
_DEPTH_CHANGE = {"start_map": 1, "start_array": 1, "end_map": -1, "end_array": -1}


def is_exporter_file(part: Part) -> bool:
    if part.path.suffix.lower() != ".json":
        return False
    head = part.head()
    has_header = re.search(rb'"guild"\s*:\s*\{', head) or b'"dateRange"' in head
    return bool(has_header and re.search(rb'"channel"\s*:\s*\{', head) and head.lstrip().startswith(b"{"))


def read_exporter_file(part: Part) -> Iterator[Record]:
    channel = next((as_object(value) for key, value in _values(part) if key == "channel"), None)
    if channel is None:
        raise InvalidInputError("This is not a Discord export.", "Export the channel in the JSON format.")
    yield from (_record(as_object(value), channel) for key, value in _values(part) if key == "messages")


def _values(part: Part) -> Iterator[tuple[str, Any]]:
    """The objects at the top level by their keys, and the messages one at a time: a file can be gigabytes."""
    key, depth, builder = "", 0, None
    with part.member.open() as stream:
        try:
            for token, value in ijson.basic_parse(io.BufferedReader(Utf8Stream(stream))):
                depth += _DEPTH_CHANGE.get(token, 0)
                level = 3 if key == "messages" else 2
                if depth > limits.MAX_NESTING:
                    raise limits.nested_too_deeply()
                if depth == 1 and token == "map_key":
                    key = value
                elif depth == level and token == "start_map":
                    builder = ijson.ObjectBuilder()
                if builder:
                    builder.event(token, value)
                    if depth < level:
                        yield key, builder.value
                        builder = None
        except (ijson.JSONError, ValueError, ArithmeticError):
            raise InvalidInputError(
                "The JSON is cut off or damaged; the messages before that point were read.",
                "Export the channel again.",
            ) from None


def _record(message: Object, channel: Object) -> Record:
    message_id, text = as_name(message.get("id")), as_text(message.get("content"))
    if not message_id:
        return Problem(cause="A message has no id.", remedy="Export the channel again.")
    if as_name(message.get("type", "default")).strip().lower() not in _WRITTEN:
        return Skipped(reason="system message")
    if not text.strip():
        return Skipped(reason="no text")
    author = as_object(message.get("author"))
    return Event(
        external_id=message_id,
        thread_id=as_name(channel.get("id")),
        channel="message",
        text=text,
        spans=chat_spans(text),
        ts=time_or_none(message.get("timestamp")) or snowflake_time(message_id),
        author=as_name(author.get("id")).lower(),
        author_name=as_text(author.get("nickname")) or as_text(author.get("name")) or None,
        role="machine" if author.get("isBot") else None,
        title=as_text(channel.get("name")) or None,
    )
