"""Finding approved memories for an agent, also while the search index is behind the decisions or is being built."""

from typing import NamedTuple

from memory_assets.api import Memory
from memory_assets.models import PRIVATE_SCOPE
from memory_assets.review.wording import wording
from memory_assets.search import Hit
from memory_assets.search.index.folder import DamagedIndexError
from memory_assets.store import Session, Store, dirty

SEARCHED = 100
SKILLS = 3
_LATEST = 200


class Recalled(NamedTuple):
    id: str
    text: str
    scope: str | None


class Found(NamedTuple):
    memories: list[Recalled]
    skills: tuple[Hit, ...] = ()
    notice: str = ""


def find(memory: Memory, store: Store, query: str) -> Found:
    try:
        hits = memory.search(query, SEARCHED, kinds="memory", audience="agent").hits
        skills = memory.search(query, SKILLS, kinds="skill", audience="agent").hits
    except DamagedIndexError as error:
        with store.read() as db:
            return Found(_by_words(db, query, None), notice=f"Matched by words only. {error}")
    with store.read() as db:
        is_behind = not dirty.assets(db).isdisjoint({"approved_memories", "memory_index"})
        latest = _by_words(db, query, _LATEST) if is_behind else []
    indexed = (Recalled(hit.id, hit.text, hit.scope) for hit in hits)
    return Found(list({found.id: found for found in (*latest, *indexed)}.values()), skills)


def _by_words(db: Session, query: str, latest: int | None) -> list[Recalled]:
    """Of the latest memories, or all: those that have at least half of the query's words, best first."""
    rows = db.execute(
        "select id, text, scope from memories where scope <> $private order by approved_at desc, id limit $latest",
        private=PRIVATE_SCOPE,
        latest=latest,
    ).fetchall()
    asked = wording(query).words
    shared = {found: len(asked & wording(found.text).words) for found in map(Recalled._make, rows)}
    matches = (found for found, count in shared.items() if count and 2 * count >= len(asked))
    return sorted(matches, key=lambda found: -shared[found])
