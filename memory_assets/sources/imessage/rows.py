"""A row of Messages' `message` table as an event."""

import re
from datetime import UTC, datetime, timedelta

from memory_assets.models import Event, Problem, Skipped, digest
from memory_assets.sources.imessage.edits import edits
from memory_assets.sources.imessage.typedstream import attributed_text
from memory_assets.sources.kind import Record
from memory_assets.sources.reading.fields import Object, as_name, as_text
from memory_assets.sources.reading.spans import prose_spans

_APPLE_EPOCH = datetime(2001, 1, 1, tzinfo=UTC)
_PLACEHOLDERS = re.compile("[\ufffc\ufffd]")
_TAPBACK_AS_TEXT = re.compile(
    r"(?:Liked|Loved|Disliked|Laughed at|Emphasi[sz]ed|Questioned|Reacted .{1,20} to"
    r'|Removed an? .{1,20} from) (?:[“"].*[”"]|an image|a movie|an attachment)',
    re.DOTALL,
)
_CODE_WORDS = re.compile(
    r"(?:verification|security|login|sign-in|confirmation|authentication|one-time) (?:pass)?code|\bOTP\b"
    r"|\byour (?:\w+ ){0,3}code\b",
    re.IGNORECASE,
)
_SHORT_CODE = re.compile(r"\d{3,6}|urn:biz:.*")


def message_record(row: Object) -> Record:
    """Columns vary between releases, so any of them may be missing from `row`."""
    if row.get("associated_message_type"):
        return Skipped(reason="tapback")
    if row.get("item_type") or row.get("is_system_message"):
        return Skipped(reason="system message")
    if (app := as_name(row.get("balloon_bundle_id"))) and "URLBalloonProvider" not in app:
        return Skipped(reason="app message")

    body = as_text(row.get("text")) or attributed_text(row.get("attributedBody"))
    latest, unsent, untouched = edits(row.get("message_summary_info"))
    if (latest or unsent) and not (untouched and body):
        body = "\n".join(latest[part] for part in sorted(latest))
    if body is None and row.get("attributedBody"):
        return Problem(cause=f"The text of message {row['row_number']} is damaged.")
    text = _PLACEHOLDERS.sub("", as_text(body))
    withdrawn = bool(row.get("is_deleted") or (unsent and not text.strip()))
    is_mine = bool(row.get("is_from_me"))
    if not withdrawn and (reason := _reason_to_skip(text, is_mine)):
        return Skipped(reason=reason)

    handle = as_name(row.get("handle")).lower()
    is_automated = bool(row.get("is_spam") or _SHORT_CODE.fullmatch(handle))
    text = "" if withdrawn else text
    return Event(
        external_id=as_name(row.get("guid")) or digest(handle, str(row.get("date")), str(is_mine)),
        thread_id=as_name(row.get("chat_guid")) or handle or f"chat {row.get('chat_id') or 0}",
        channel="message",
        text=text,
        spans=prose_spans(text),
        ts=apple_time(row.get("date")),
        author="me" if is_mine else handle,
        role="owner" if is_mine else "machine" if is_automated else None,
        title=as_text(row.get("chat_name")) or as_text(row.get("chat_identifier")) or handle or None,
        withdrawn=withdrawn,
        revised=None if withdrawn else apple_time(row.get("date_edited") or row.get("date")),
    )


def apple_time(value: object) -> datetime | None:
    """Seconds since 2001 in old rows and nanoseconds in new ones, even within one database."""
    if not isinstance(value, int | float) or not value:
        return None
    try:
        return _APPLE_EPOCH + timedelta(microseconds=value // 1000 if abs(value) >= 10**12 else value * 10**6)
    except (OverflowError, ValueError):
        return None


def _reason_to_skip(text: str, is_mine: bool) -> str | None:
    if not text.strip():
        return "no text"
    if _TAPBACK_AS_TEXT.fullmatch(text.strip()):
        return "tapback"
    if not is_mine and _CODE_WORDS.search(text) and re.search(r"\b\d{4,8}\b|\b\d{3}[- ]\d{3}\b", text):
        return "one-time code"
    return None
