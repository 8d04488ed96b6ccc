"""Search, the timeline and checkpoints. Each page shows what its REST route answers."""

from collections.abc import Callable
from typing import Any

from fastapi import APIRouter, Request, Response

from memory_assets.errors import MemoryAssetsError
from memory_assets.web.context import App, FromQuery
from memory_assets.web.rest import recall
from memory_assets.web.views import render_page

router = APIRouter()

TIMELINE_BUDGET = 40_000


@router.get("/search")
def search(app: App, request: Request, asked: FromQuery[recall.Searching]) -> Response:
    found = _attempt(lambda: recall.search(app, asked) if asked.q.strip() else None)
    return render_page(request, "search.html", asked=asked, choices=app.memory.search_choices(), **found)


@router.get("/timeline")
def timeline(app: App, request: Request, asked: FromQuery[recall.Looking]) -> Response:
    # A page has more room than an agent's context.
    asked = asked if "budget" in request.query_params else asked.model_copy(update={"budget": TIMELINE_BUDGET})
    found = _attempt(lambda: recall.timeline(app, asked))
    return render_page(request, "timeline.html", asked=asked, workspaces=_workspaces(app), **found)


@router.get("/checkpoints")
def checkpoints(app: App, request: Request, asked: FromQuery[recall.Resuming]) -> Response:
    found = _attempt(lambda: recall.checkpoints(app, asked) if asked.q.strip() or asked.files else None)
    return render_page(request, "checkpoints.html", asked=asked, workspaces=_workspaces(app), **found)


def _workspaces(app: App) -> list[str]:
    return [workspace.name for workspace in app.memory.workspaces() if not workspace.merged_into]


def _attempt(ask: Callable[[], object]) -> dict[str, Any]:
    """A question that cannot be answered keeps its form, with the reason under it."""
    try:
        return {"result": ask(), "failure": None}
    except MemoryAssetsError as error:
        return {"result": None, "failure": error}
