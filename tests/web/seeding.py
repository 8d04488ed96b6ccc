"""Exact cards to review, with no model involved."""

from datetime import UTC, datetime

from memory_assets.ingest.events import record_text
from memory_assets.models import digest


def add_cards(home, *cards):
    """Queue candidates, each a text or a dict of columns. With equal confidence, the first given comes first."""
    now = datetime.now(UTC)
    rows = []
    with home.store.write() as db:
        for position, card in enumerate(cards):
            card = {"text": card} if isinstance(card, str) else card
            text, file = card["text"], card.get("source_file", "/vault/Notes/Me.md")
            event = record_text(home.store, text, source="proposal", role="owner", author="owner", locator=file)
            rows.append(
                {
                    **dict.fromkeys(("id", "claim_id"), digest(text)),
                    **dict.fromkeys(("said_at", "last_said_at", "created_at"), now),
                    **dict.fromkeys(("type", "category"), "fact"),
                    **dict.fromkeys(("times_said", "source_count"), 1),
                    "scope": "user",
                    "confidence": 0.85 - position / 1000,
                    "reasoning": "You state a fact.",
                    "entities": [],
                    "standalone": True,
                    "origin": "vault",
                    "rule": "comes from a vault",
                    "replaces": [],
                    "already_known": False,
                    "event_id": event["id"],
                    "quote": text,
                    "source_type": "obsidian",
                    "source_file": file,
                    "source_context": f"Before it. {text} After it.",
                    "locator": f"{file}:3",
                }
                | card
            )
        db.insert("candidates", rows)
    return [row["id"] for row in rows]


def statuses(home):
    with home.store.read() as db:
        return db.pairs("select coalesce(correction, memory_text), status from memory_queue")
