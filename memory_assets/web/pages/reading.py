"""A session, chat or note, with one passage marked."""

from fastapi import APIRouter, Request, Response

from memory_assets.search.context import MOST_TURNS
from memory_assets.web.context import App, FromQuery
from memory_assets.web.rest import reading
from memory_assets.web.views import linker, render_page

router = APIRouter()

TURNS_SHOWN = 20
"""On either side: a page has more room than a terminal."""


@router.get("/context/{id}")
def context(app: App, request: Request, id: str, asked: FromQuery[reading.Reading]) -> Response:
    sides = {side: TURNS_SHOWN for side in ("before", "after") if side not in request.query_params}
    asked = asked.model_copy(update=sides)
    found = reading.context(app, id, asked)

    def more(side: str) -> str:
        """The same page with more turns on one side, scrolled to where this one ends."""
        edge, shown = found.turns[0 if side == "before" else -1].id, getattr(asked, side)
        if shown == MOST_TURNS:
            return f"/context/{edge}"
        return f"{linker(request)(**{side: min(shown + 3 * TURNS_SHOWN, MOST_TURNS)})}#turn-{edge}"

    return render_page(request, "context.html", found=found, more=more)
