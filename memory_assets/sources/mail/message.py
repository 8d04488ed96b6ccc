"""One mail as an event."""

import re
from email import message_from_bytes

from memory_assets.models import Event, Problem, Skipped, Span, digest
from memory_assets.sources.kind import Record
from memory_assets.sources.mail.body import body_text
from memory_assets.sources.mail.headers import Headers
from memory_assets.sources.mail.mbox import RawMessage
from memory_assets.sources.mail.quotes import mail_spans, unwrapped
from memory_assets.sources.mail.threads import Threads
from memory_assets.sources.mail.triage import is_machine_mail, places
from memory_assets.sources.reading import limits
from memory_assets.sources.reading.failures import problem

_PREFIXES = re.compile(r"^(?:(?:re|aw|sv|fwd?|wg|tr) ?: *|\[[^\]]*\] *)+", re.IGNORECASE)
_FORWARD = re.compile(r"(?:fwd?|wg|tr) ?:", re.IGNORECASE)
_LINE_OF_HEADERS = re.compile(rb"[ \t]|[!-9;-~]+:")


def mail_record(raw: RawMessage, name: str, threads: Threads) -> Record:
    """`name` is the path of the message's file below the root, which may tell its folder and flags."""
    try:
        message = message_from_bytes(_mended(raw.data))
        headers = Headers(message)
        where = places(headers, name)
        if reason := min(where & {"spam", "trash", "draft"}, default=None):
            return Skipped(reason=reason)
        body = body_text(message)
    except RecursionError:
        return problem(limits.nested_too_deeply(), raw.line)
    except (ValueError, LookupError, TypeError):
        return Problem(cause="A message's MIME structure is damaged.", remedy="Export it again.", line=raw.line)
    if not any(name in headers for name in ("from", "to", "date", "subject", "message-id")):
        return Problem(
            cause="This is not mail: it has no mail headers.",
            remedy="Add an mbox file, an .eml file or a Maildir.",
            line=raw.line,
        )
    subject = headers.text("subject")
    if not (body or subject):
        return Skipped(reason="no text")

    spans = mail_spans(body)
    is_unmarked_forward = _FORWARD.match(subject) and all(span.kind != "quoted" for span in spans)
    if is_unmarked_forward or not body:
        body = body or subject
        spans = (Span("quoted", 0, len(body)),)
    external_id, own_thread = _identity(headers, body, raw.separator)
    return Event(
        external_id=external_id,
        thread_id=threads.of(headers) or own_thread,
        channel="message" if "chat" in where else "mail",
        text=unwrapped(body, spans),
        spans=spans,
        ts=headers.best_time(raw.separator),
        author=headers.address("from") or headers.text("from").lower(),
        author_name=headers.display_name("from"),
        role="machine" if is_machine_mail(headers, where) else None,
        title=subject or None,
        line=raw.line,
        meta={
            "labels": headers.labels(),
            "sent": "sent" in where,
            "to": headers.address("delivered-to") or headers.address("to"),
        },
    )


def _mended(data: bytes) -> bytes:
    """The parser would take a malformed header line for the start of the body, and lose the later headers."""
    end = re.search(rb"\n\r?\n", data)
    head = data[: end.start()] if end else b""
    lines = head.split(b"\n")
    kept = [line for line in lines if _LINE_OF_HEADERS.match(line)]
    is_stray = len(kept) < len(lines) and _LINE_OF_HEADERS.match(lines[-1])
    return b"\n".join(kept) + data[len(head) :] if is_stray else data


def _identity(headers: Headers, body: str, separator: bytes) -> tuple[str, str]:
    """The ids of the message and of a thread that it starts. Message-IDs get reused, so date and subject count."""
    topic = _PREFIXES.sub("", headers.text("subject")).casefold()
    written = headers.written_at()
    moment = str(written.timestamp()) if written else ""
    message_id = next(iter(headers.ids("message-id")), headers.text("message-id").strip("<> "))
    if message_id:
        external_id = f"{message_id}#{digest(moment, topic)[:8]}"
    else:
        # Chat lines have no date, and "ok" is said often: Gmail's id in the separator tells them apart.
        gmail_id = re.match(rb"From (\d+)@xxx", separator)
        external_id = gmail_id[1].decode() if gmail_id else digest(headers.address("from"), moment, topic, body)
    by_topic = digest(topic, f"{written:%Y-%m}") if topic and written else external_id
    return external_id, message_id or by_topic
