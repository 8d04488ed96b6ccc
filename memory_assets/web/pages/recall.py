"""Search, the timeline and checkpoints. Each page shows what its REST route answers."""

from collections.abc import Callable
from typing import Any

from fastapi import APIRouter, Request, Response

from memory_assets.errors import MemoryAssetsError
from memory_assets.web.context import App, FromQuery
from memory_assets.web.rendering import render_page
from memory_assets.web.rest import recall

router = APIRouter()


@router.get("/search")
def search(app: App, request: Request, asked: FromQuery[recall.Searching]) -> Response:
    found = _attempt(lambda: recall.search(app, asked) if asked.q.strip() else None)
    return render_page(request, "search.html", asked=asked, **found)


def _attempt(ask: Callable[[], object]) -> dict[str, Any]:
    """A question that cannot be answered keeps its form, with the reason under it."""
    try:
        return {"result": ask(), "failure": None}
    except MemoryAssetsError as error:
        return {"result": None, "failure": error}
