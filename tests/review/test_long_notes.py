"""Memory must not grow with the number of claims times the length of the note that holds them."""

from memory_assets.search.index.rows import _CLAIMS, _FACETS
from memory_assets.store.checks import failing_now

CLAIMS = 1000
FILLER = "The tide at Ílhavo came in and went out again. " * 60


def test_a_long_note_with_many_claims_is_queried_in_little_memory(home):
    quotes = [f"I own boat number {number}." for number in range(CLAIMS)]
    text = "".join(f"{FILLER}\n{quote}\n" for quote in quotes)
    path = home.note("Log.md", text)
    home.run_stages("raw_events")
    (event,) = home.memory.sql("select id, day from events")
    starts = [0]
    for quote in quotes:
        starts.append(text.index(quote, starts[-1]))
    with home.store.write() as db:
        facet = {"day": event["day"], "event_id": event["id"], "run_id": "r", "type": "fact", "confidence": 0.9}
        facet |= {"reasoning": "", "category": "fact", "entities": [], "standalone": True}
        placed = zip(quotes, starts[1:], strict=True)
        db.insert("facets", (facet | {"id": q, "quote": q, "memory_entry": q, "quote_start": at} for q, at in placed))
        db.execute(
            """insert into decisions by name
               select id, id as batch_id, id as candidate_id, now() as decided_at, now() as said_at, 'owner' as actor,
                   'approve' as action, quote as text, quote as proposed_text, 'user' as scope,
                   'user' as proposed_scope, []::text[] as replaces, 'vault' as origin,
                   'obsidian' as source_type, '' as source_file, type, category, confidence, event_id, quote
               from facets"""
        )

    with home.store.read() as db:
        db.execute("set memory_limit = '150MB'; set max_temp_directory_size = '0B'")
        claims = db.pairs("select quote, (locator, source_context) from stg_claims")
        indexed = db.pairs(f"select id, locator from ({_CLAIMS.format(claims=_FACETS)})", shelf=0, kind="", zone="UTC")
        assert db.column("select id from stale_memories") == []
        assert failing_now(db) == {}

    assert len(claims) == CLAIMS
    for number, (quote, start) in enumerate(zip(quotes, starts[1:], strict=True)):
        assert claims[quote] == (f"{path}:{2 * number + 2}", text[start - 240 : start + len(quote) + 240])
        assert indexed[quote] == claims[quote][0]
