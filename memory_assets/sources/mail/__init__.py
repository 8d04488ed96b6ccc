"""Mail: an mbox such as Gmail's Takeout, .eml files, or a Maildir."""

from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from memory_assets.models import Problem
from memory_assets.sources.kind import Record, SourceKind
from memory_assets.sources.mail.mbox import looks_like_mail, raw_messages
from memory_assets.sources.mail.message import mail_record
from memory_assets.sources.reading import limits
from memory_assets.sources.reading.exports import Export, Part, narrow

_MESSAGES_FOR_A_GUESS = 1000


def _is_single(part: Part) -> bool:
    return part.path.suffix.lower() == ".eml" or part.path.parent.name in ("cur", "new")


def _wants(part: Part) -> bool:
    if part.member.key.parent.name == "tmp" or part.path.name.startswith("."):
        return False  # A Maildir's tmp/ holds deliveries that are not finished.
    is_delivered = part.path.parent.name == "cur" and ":2," in part.path.name
    return is_delivered or part.path.suffix.lower() in (".eml", ".mbox") or looks_like_mail(part.head())


def _read(part: Part) -> Iterator[Record]:
    with part.member.open() as stream:
        for raw in raw_messages(narrow(stream), single=_is_single(part)):
            if raw.is_cut:
                yield Problem(
                    cause=f"{limits.record_too_large().cause} Only the start of that message was read.",
                    line=raw.line,
                )
            yield mail_record(raw, part.member.name)


def suggest_owner(root: Path) -> list[str]:
    """The writers of the sent mail; else the commonest recipients, preferring those who also write."""
    senders: Counter[str] = Counter()
    recipients: Counter[str] = Counter()
    authors = set()
    for event in islice(_EXPORT.events(root), _MESSAGES_FOR_A_GUESS):
        authors.add(event.author)
        if event.meta["sent"]:
            senders[event.author] += 1
        else:
            recipients[event.meta["to"]] += 1
    writers = Counter({address: count for address, count in recipients.items() if address in authors})
    return [address for address, _ in (senders or writers or recipients).most_common(3) if address]


_EXPORT = Export(_wants, _read)

KIND = SourceKind(
    name="mail",
    description="Mail: Gmail Takeout or another mbox, .eml files, or a Maildir",
    files=_EXPORT.files,
    read=_EXPORT.read,
    detect=_EXPORT.detect,
    suggest_owner=suggest_owner,
    private=True,
)
