"""The conversation behind an id."""

from fastapi import APIRouter
from pydantic import Field

from memory_assets.search.context import MOST_TURNS, Context
from memory_assets.web.context import App, FromQuery, Parameters

router = APIRouter(tags=["Recall"])


class Reading(Parameters):
    before: int = Field(3, ge=0, le=MOST_TURNS)
    after: int = Field(3, ge=0, le=MOST_TURNS)
    memory: str | None = Field(None, description="Mark this memory's or candidate's quote in the event.")
    q: str | None = Field(None, max_length=2000, description="Mark the line that has these words.")


@router.get("/context/{id}")
def context(app: App, id: str, asked: FromQuery[Reading]) -> Context:
    """The turns round an event, a command, a search hit or a memory's quote."""
    return app.memory.context(id, before=asked.before, after=asked.after, memory=asked.memory, query=asked.q)
