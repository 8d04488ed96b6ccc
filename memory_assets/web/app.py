"""The ASGI application."""

from collections.abc import Callable, Collection

from fastapi import FastAPI

from memory_assets.api import Memory
from memory_assets.web.guard import Guard
from memory_assets.web.refusals import answer_failures
from memory_assets.web.token import load_token


def create_app(
    memory: Memory, *, on_decision: Callable[[], None], hosts: Collection[str] = (), dagster_port: int | None = None
) -> FastAPI:
    app = FastAPI(title="memory-assets", docs_url=None, redoc_url=None)
    answer_failures(app)
    app.add_middleware(Guard, token=load_token(memory.home), hosts=[*hosts, *memory.settings.server.allowed_hosts])
    return app
