"""The three retrievals."""

from datetime import date

from fastapi import APIRouter
from pydantic import Field

from memory_assets.retrieval.search import SearchResult
from memory_assets.retrieval.search.results import Kind
from memory_assets.web.context import App, FromQuery, Parameters

router = APIRouter(tags=["Recall"])


class Searching(Parameters):
    q: str = Field("", max_length=2000)
    k: int = Field(10, ge=1, le=100)
    kind: list[Kind] = Field([], description="By default all but `facet`, which is unreviewed.")
    source: str | None = None
    scope: str | None = None
    author: str | None = None
    since: date | None = None
    until: date | None = None


@router.get("/search")
def search(app: App, asked: FromQuery[Searching]) -> SearchResult:
    """Memories, messages, documents and skills, by keyword and meaning."""
    filters = asked.model_dump(exclude={"q", "k", "kind"})
    return app.memory.search(asked.q, asked.k, kinds=asked.kind or None, **filters)
