"""What a search returns."""

from datetime import datetime
from typing import Literal, get_args

from memory_assets.models import Frozen

Kind = Literal["memory", "event", "document", "skill", "facet", "command"]
KINDS: tuple[Kind, ...] = get_args(Kind)
Audience = Literal["owner", "agent"]
WEAK = "Nothing matches well; these are only the nearest. Try other words."


class Hit(Frozen):
    kind: Kind
    id: str
    """The id of the memory, facet, event or command. That of a document or skill is its current version's event."""
    external_id: str | None
    text: str
    """A whole memory or message; of a long message or a document, the passage that matches best."""
    score: float
    """Orders the hits of one query. It is not comparable between queries."""
    locator: str
    snippet: str
    highlights: tuple[tuple[int, int], ...]
    """The query's words in `snippet`, as start and end offsets in code points."""
    unreviewed: bool
    """True for a facet: a claim that the owner has not necessarily seen, let alone approved."""
    time: datetime | None
    author: str | None
    scope: str | None
    source: str | None
    title: str | None
    answers: str | None = None
    """The id of the hit before this one, if that is a prompt and this is the reply that settled it."""


class SearchResult(Frozen):
    query: str
    hits: tuple[Hit, ...]
    vectors_incomplete: bool = False
    """Some or all of the history could be searched by keywords only."""
    notice: str | None = None
    """Why the result may be incomplete or beside the point, with the remedy."""
    weak: bool = False
    """Nothing matches well: the hits are only the nearest that there are."""
