"""What the owner repeats, and what agents keep getting wrong."""

from fastapi import APIRouter, Request, Response

from memory_assets.web.context import App
from memory_assets.web.views import render_page

router = APIRouter()


@router.get("/insights")
def insights(app: App, request: Request) -> Response:
    return render_page(request, "insights.html", insights=app.memory.insights())
