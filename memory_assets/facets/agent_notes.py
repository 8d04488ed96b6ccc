"""What an agent has noted down by itself is worded as a memory already, so each note is a facet as it stands."""

import re
from collections.abc import Collection, Iterator, Sequence
from datetime import date

from memory_assets.models import digest, normalise
from memory_assets.store.batches import ON_DAYS
from memory_assets.store.session import Row, Session

CONFIDENCE = 0.6

_EMPHASIS = re.compile(r"\*\*(?=\S)([^*`]+)\*\*")
_TYPES = {"user": ("fact", "fact"), "feedback": ("self_correction", "preference")}
_NOTES = f"""
    select id, day, author, workspace, meta ->> 'type' as type, text, spans from events
    where {ON_DAYS} and source = 'agent-memory' and is_current
"""


def noted_facets(db: Session, days: Sequence[date], types: Collection[str]) -> Iterator[Row]:
    """An agent that copies down a memory which it was given adds no evidence for it."""
    events = db.rows(_NOTES, days=list(days))
    given = db.column("select text from decisions where source_type <> 'agent-memory'") if events else []
    known = set(map(normalise, given))
    for event in events:
        usual = ("workspace_convention", "business") if event["workspace"] else ("fact", "fact")
        type_, category = _TYPES.get(event["type"], usual)
        for span in event["spans"] if type_ in types else ():
            quote = event["text"][span["start"] : span["stop"]].rstrip()
            entry = _EMPHASIS.sub(r"\1", " ".join(quote.split()))
            if span["kind"] == "own" and entry and normalise(entry) not in known:
                yield {
                    "id": digest(event["id"], str(span["start"]), type_),
                    "day": event["day"],
                    "event_id": event["id"],
                    "run_id": "",
                    "type": type_,
                    "quote": quote,
                    "quote_start": span["start"],
                    "memory_entry": entry,
                    "confidence": CONFIDENCE,
                    "reasoning": f"Noted by {event['author']} itself: these are its words, not yours.",
                    "category": category,
                    "scope_hint": "workspace_specific" if event["workspace"] else "user_general",
                    "entities": [],
                    "standalone": True,
                }
