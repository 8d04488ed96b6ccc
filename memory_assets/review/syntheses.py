"""Merges as proposals in the queue. Approving one retires its parts, and undoing that restores them."""

from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from itertools import chain, combinations

from pydantic import BaseModel, Field

from memory_assets.errors import InvalidInputError
from memory_assets.reports import Report
from memory_assets.review.conflicts import held_at
from memory_assets.review.merges import Merge, compactions, conflicts, is_alike, promotions
from memory_assets.review.questions import Questions
from memory_assets.review.similarity import Neighbours, neighbours
from memory_assets.review.typed_text import clean_text
from memory_assets.store import Row, Store

MOST_WORDED = 20
"""The model words this many new statements a run. The next run goes on from there."""
CONFIDENCE = 0.8
"""Between the ends of the queue that the owner approves or rejects in bulk."""

_PROPOSALS = """
    select p.id, p.origin, p.replaces, coalesce(v.status, 'pending') as status
    from proposals as p left join stg_verdicts as v on v.candidate_id = p.id
    where p.origin in ('synthesis', 'conflict')
"""


class Statement(BaseModel):
    statement: str | None = Field(description="One statement that replaces all the memories, or null.")


def propose_syntheses(store: Store) -> Report:
    """Bring the open proposals in line with the memories. Those that the owner has decided on stay as they are."""
    with store.lock("queue"):
        with store.read() as db:
            # A merged memory would not expire with its parts.
            memories = db.rows("select * from reinforced_memories where expires is null order by said_at, id")
            earlier = db.rows(_PROPOSALS)
        near = neighbours(store, (memory["text"] for memory in memories))
        questions = Questions(store)
        merges = {merge.id: merge for merge in _open_merges(store, questions, memories, near, earlier)}
        outdated = [row["id"] for row in earlier if row["status"] == "pending" and row["id"] not in merges]
        known = {row["id"] for row in earlier}
        new = list(_worded(questions, [merge for id_, merge in merges.items() if id_ not in known], near))
        if outdated or new:
            with store.write() as db:
                db.execute("delete from proposals where id in (select unnest($ids::text[]))", ids=outdated)
                db.insert("proposals", (_proposal(merge, text) for merge, text in new))
    return Report(counts=Counter(merge.kind for merge, _ in new))


def _open_merges(
    store: Store, questions: Questions, memories: list[Row], near: Neighbours, earlier: list[Row]
) -> Iterator[Merge]:
    """No memory is in two at once, and no two memories that the owner kept apart are brought together again."""
    kept_apart = {
        pair for row in earlier if row["status"] == "rejected" for pair in combinations(sorted(row["replaces"]), 2)
    }
    busy: set[str] = set()
    for merge in chain(
        conflicts(store, memories, near), promotions(memories, near), compactions(memories, near, questions.may_see)
    ):
        if busy.isdisjoint(merge.part_ids) and kept_apart.isdisjoint(combinations(merge.part_ids, 2)):
            busy.update(merge.part_ids)
            yield merge


def _worded(questions: Questions, merges: Sequence[Merge], near: Neighbours) -> Iterator[tuple[Merge, str]]:
    worded = 0
    for merge in merges:
        if merge.kind != "compaction" or not questions.may_see(merge.scope):
            yield merge, merge.text
        elif worded < MOST_WORDED and (text := _general_statement(questions, merge, near)):
            worded += 1
            yield merge, text


def _general_statement(questions: Questions, merge: Merge, near: Neighbours) -> str | None:
    texts = sorted(part["text"] for part in merge.parts)
    answer = questions.ask("memory-synthesis-v1", "\n".join(texts), Statement, questions.events_behind(merge.part_ids))
    if answer is None:
        return merge.text if all(is_alike(a, b, near) for a, b in combinations(texts, 2)) else None
    try:
        return clean_text(answer.statement or "")
    except InvalidInputError:
        return None


def _proposal(merge: Merge, text: str) -> Row:
    return {name: merge.leader[name] for name in ("event_id", "quote", "type", "category")} | {
        "id": merge.id,
        "origin": "conflict" if merge.kind == "conflict" else "synthesis",
        "text": text,
        "scope": merge.scope,
        "confidence": CONFIDENCE,
        "reasoning": _reasoning(merge),
        "replaces": merge.part_ids,
        "created_at": datetime.now(UTC),
    }


def _reasoning(merge: Merge) -> str:
    if merge.kind == "compaction":
        return f"One statement for {len(merge.parts)} similar memories. Correct it if it leaves anything out."
    if merge.kind == "promotion":
        return f"It holds in {', '.join(sorted({part['scope'] for part in merge.parts}))}, so it may hold everywhere."
    kept, other = (
        f"said on {held_at(part):%Y-%m-%d} with confidence {part['confidence']:.2f}"
        for part in sorted(merge.parts, key=lambda part: part is not merge.leader)
    )
    return f"Two memories disagree. Approve to keep this one, {kept}, over the one {other}. Reject to keep both."
