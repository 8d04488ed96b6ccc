"""Failures as answers: JSON for programs, a page for people, and never the text that was sent."""

from collections.abc import Mapping

from fastapi import FastAPI
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from memory_assets.errors import ConflictError, InvalidInputError, MemoryAssetsError, NotFoundError
from memory_assets.web.views import render

_STATUS = {InvalidInputError: 422, NotFoundError: 404, ConflictError: 409}
_FAULTS_SHOWN = 5


class Refusal(BaseModel):
    error: str
    remedy: str


def refuse(
    request: Request, status: int, cause: str, remedy: str = "", headers: Mapping[str, str] | None = None
) -> Response:
    # A cause may quote an argument, and JSON can carry half a surrogate pair, which UTF-8 cannot.
    refusal = Refusal(error=cause.encode(errors="replace").decode(), remedy=remedy)
    if request.scope["path"].startswith("/v1/") or "text/html" not in request.headers.get("accept", ""):
        return JSONResponse(refusal.model_dump(), status, headers)
    page = render("refusal.html", status=status, refusal=refusal)
    page.status_code = status
    page.headers.update(headers or {})
    return page


def answer_failures(app: FastAPI) -> None:
    @app.exception_handler(MemoryAssetsError)
    def known(request: Request, error: MemoryAssetsError) -> Response:
        status = next((code for kind, code in _STATUS.items() if isinstance(error, kind)), 503)
        if status == 409 and "if-match" in request.headers:
            status = 412
        return refuse(request, status, error.cause, error.remedy)

    @app.exception_handler(RequestValidationError)
    def malformed(request: Request, error: RequestValidationError) -> Response:
        found = error.errors()[:_FAULTS_SHOWN]
        if any(fault["loc"][0] == "body" for fault in found):
            faults = "; ".join(f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}" for fault in found)
            remedy = "Send bodies as application/json; /openapi.json describes every request."
            return refuse(request, 422, f"The request is not valid ({faults}).", remedy)
        names = " and ".join(dict.fromkeys(str(fault["loc"][:2][-1]) for fault in found))
        remedy = " ".join(dict.fromkeys(f"{fault['msg']}." for fault in found))
        return refuse(request, 422, f"The address has no valid value for {names}.", remedy)

    @app.exception_handler(HTTPException)
    def unrouted(request: Request, error: HTTPException) -> Response:
        cause = "There is nothing at this address." if error.status_code == 404 else error.detail
        return refuse(request, error.status_code, cause, headers=error.headers)
