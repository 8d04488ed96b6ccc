"""Finding approved memories for an agent, also while the search index is damaged."""

from typing import NamedTuple

from memory_assets.api import Memory
from memory_assets.models import PRIVATE_SCOPE
from memory_assets.review.wording import keywords
from memory_assets.search import Hit
from memory_assets.search.index.folder import DamagedIndexError
from memory_assets.store import Session, Store

SEARCHED = 100
SKILLS = 3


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
            return Found(_by_words(db, query), notice=f"Matched by words only. {error}")
    return Found([Recalled(hit.id, hit.text, hit.scope) for hit in hits], skills)


def _by_words(db: Session, query: str) -> list[Recalled]:
    """The memories that have at least half of the query's words, best first."""
    rows = db.execute(
        "select id, text, scope from memories where scope <> $private order by approved_at desc, id",
        private=PRIVATE_SCOPE,
    ).fetchall()
    asked = keywords(query)
    shared = {found: len(asked & keywords(found.text)) for found in map(Recalled._make, rows)}
    matches = (found for found, count in shared.items() if count and 2 * count >= len(asked))
    return sorted(matches, key=lambda found: -shared[found])
