"""Merges as proposals in the queue. Approving one retires its parts, and undoing that restores them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from itertools import chain, combinations

from pydantic import BaseModel, Field

from memory_assets.errors import InvalidInputError
from memory_assets.review.decisions import KEPT_BOTH
from memory_assets.review.merges import Merge, Pairs, compactions, conflicts, is_alike, promotions
from memory_assets.review.questions import Questions
from memory_assets.review.typed_text import clean_text
from memory_assets.store import Row, Store

MOST_WORDED = 20
"""The model words this many new statements a run. The next run goes on from there."""
CONFIDENCE = 0.8
"""Between the ends of the queue that the owner approves or rejects in bulk."""

# A merged memory would not expire with its parts.
_MEMORIES = """
    with worded as (
        select candidate_id as id, text, min(decided_at) as worded_at,
            max(decided_at) filter (rule = $kept_both) as kept_at
        from stg_live_decisions group by all)
    select m.*, q.held_at, w.worded_at, w.kept_at
    from memories as m join memory_queue as q using (id) join worded as w using (id, text)
    where m.expires is null order by m.said_at, m.id
"""
_PAIRS = """
    with texts as (select distinct md5_number_lower(text) as id, text from memories)
    select a.text, b.text as other, p.similarity, p.verdict
    from pairs as p join texts as a on a.id = p.wording join texts as b on b.id = p.other
    order by p.similarity desc, p.other
"""
_PROPOSALS = """
    select p.id, p.origin, p.text, p.replaces, coalesce(v.status, 'pending') as status
    from proposals as p left join stg_verdicts as v on v.candidate_id = p.id
    where p.origin in ('synthesis', 'conflict')
"""


class Statement(BaseModel):
    statement: str | None = Field(description="One statement that replaces all the memories, or null.")


def propose_syntheses(store: Store, *, may_ask: bool = True) -> bool:
    """Bring the open proposals in line with the memories, and say whether any changed.

    Those that the owner has decided on stay as they are. Without `may_ask`, what an LLM must word is left for later.
    """
    with store.read() as db:
        memories = db.rows(_MEMORIES, kept_both=KEPT_BOTH)
        earlier = db.rows(_PROPOSALS)
        pairs: Pairs = defaultdict(dict)
        for pair in db.rows(_PAIRS):
            pairs[pair["text"]][pair["other"]] = pair
    questions = Questions(store)
    merges = {merge.id: merge for merge in _open_merges(questions, memories, pairs, earlier)}
    outdated = {row["id"] for row in earlier if row["status"] == "pending" and not _still_holds(row, merges)}
    known = {row["id"] for row in earlier} - outdated
    new = list(_worded(questions, [m for id_, m in merges.items() if id_ not in known], pairs, MOST_WORDED * may_ask))
    if outdated or new:
        with store.write() as db:
            ids = [*outdated, *(merge.id for merge, _ in new)]
            db.execute("delete from proposals where id in (select unnest($ids::text[]))", ids=ids)
            db.insert("proposals", (_proposal(merge, text) for merge, text in new))
    return bool(outdated or new)


def _still_holds(proposal: Row, merges: dict[str, Merge]) -> bool:
    """Saying the older side of a conflict again makes it the newer."""
    merge = merges.get(proposal["id"])
    return merge is not None and (merge.kind != "conflict" or merge.text == proposal["text"])


def _open_merges(questions: Questions, memories: list[Row], pairs: Pairs, earlier: list[Row]) -> Iterator[Merge]:
    """No two memories that the owner kept apart are brought together again.

    No memory is in two at once, unless a conflict needs it: every memory that is contradicted stands on some card.
    """
    kept_apart = {
        pair for row in earlier if row["status"] == "rejected" for pair in combinations(sorted(row["replaces"]), 2)
    }
    busy: set[str] = set()
    for merge in chain(
        conflicts(memories, pairs), promotions(memories, pairs), compactions(memories, pairs, questions.may_see)
    ):
        is_due = not busy.issuperset(merge.part_ids) if merge.kind == "conflict" else busy.isdisjoint(merge.part_ids)
        is_declined = not kept_apart.isdisjoint(combinations(merge.part_ids, 2)) or _was_kept_beside_the_others(merge)
        if is_due and not is_declined:
            busy.update(merge.part_ids)
            yield merge


def _was_kept_beside_the_others(merge: Merge) -> bool:
    """Whether the owner said "keep both" of a part, when all the others already read as they do."""
    complete_at = max(part["worded_at"] for part in merge.parts)
    return merge.kind != "promotion" and any(part["kept_at"] and part["kept_at"] >= complete_at for part in merge.parts)


def _worded(questions: Questions, merges: Sequence[Merge], pairs: Pairs, most: int) -> Iterator[tuple[Merge, str]]:
    worded = 0
    for merge in merges:
        if merge.kind != "compaction" or not questions.may_see(merge.scope):
            yield merge, merge.text
        elif worded < most and (text := _general_statement(questions, merge, pairs)):
            worded += 1
            yield merge, text


def _general_statement(questions: Questions, merge: Merge, pairs: Pairs) -> str | None:
    texts = sorted(part["text"] for part in merge.parts)
    answer = questions.ask("memory-synthesis-v1", "\n".join(texts), Statement, questions.events_behind(merge.part_ids))
    if answer is None:
        return merge.text if all(is_alike(a, b, pairs) for a, b in combinations(texts, 2)) else None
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
    newer, older = (f"{part['held_at']:%Y-%m-%d}" for part in merge.parts)
    return f"Two memories disagree. Approve to keep this one, of {newer}, over the one of {older}. Reject to keep both."
