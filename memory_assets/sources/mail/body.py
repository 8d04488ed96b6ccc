"""The readable text of a MIME message."""

import re
from email.message import Message

from memory_assets.sources.mail.charsets import decode_as
from memory_assets.sources.reading.html_text import html_text

_FLOWED_LINE = re.compile(r"(>*) ?(.*)")


def body_text(part: Message) -> str:
    """One branch of each alternative, and no attachment. An attached message is a quotation."""
    children = part.get_payload() if part.is_multipart() else None
    if not isinstance(children, list):
        return _leaf_text(part)
    parts = [child for child in children if isinstance(child, Message)]
    if part.get_content_maintype() == "message":
        attached = "\n".join(map(body_text, parts)) if part.get_content_subtype() == "rfc822" else ""
        return "\n".join(f"> {line}" for line in attached.split("\n")) if attached else ""
    if part.get_content_subtype() == "alternative":
        plain_first = sorted(parts, key=lambda child: child.get_content_type() != "text/plain")
        return next(filter(None, map(body_text, plain_first)), "")
    return "\n\n".join(filter(None, map(body_text, parts)))


def _leaf_text(part: Message) -> str:
    kind = part.get_content_type()
    # A multipart whose boundary never comes is left with its text as a payload.
    is_text = kind in ("text/plain", "text/html") or kind.startswith("multipart/")
    if not is_text or part.get_content_disposition() == "attachment" or part.get_filename():
        return ""
    payload = part.get_payload(decode=True)
    text = decode_as(payload, part.get_content_charset()) if isinstance(payload, bytes) else ""
    if kind == "text/html":
        return html_text(text)
    if str(part.get_param("format")).lower() == "flowed":
        text = _unflowed(text, delete_space=str(part.get_param("delsp")).lower() == "yes")
    return text.rstrip().lstrip("\n")


def _unflowed(text: str, *, delete_space: bool) -> str:
    """RFC 3676: a line that ends in a space continues on the next one of the same quote depth."""
    pieces: list[str] = []
    open_depth = None
    for depth, content in (found.groups() for found in map(_FLOWED_LINE.match, text.split("\n")) if found):
        if depth != open_depth or content == "-- ":
            pieces.append(f"\n{depth} " if depth else "\n")
        flows = content.endswith(" ") and content != "-- "
        pieces.append(content[:-1] if flows and delete_space else content)
        open_depth = depth if flows else None
    return "".join(pieces)
