"""What every request passes before it reaches a route: host, origin, token and size."""

import hmac
from collections.abc import Collection
from urllib.parse import quote, urlencode, urlsplit

from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from memory_assets.web.refusals import refuse

LOOPBACK = ("127.0.0.1", "localhost", "::1")
MAX_BODY_BYTES = 4 * 2**20
COOKIE_SECONDS = 90 * 24 * 3600

HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "manifest-src 'self'; worker-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}

_TOO_LARGE = f"The request is larger than {MAX_BODY_BYTES // 2**20} MiB."


class Guard:
    def __init__(self, app: ASGIApp, *, token: str, hosts: Collection[str]) -> None:
        self._app = app
        self._token = token
        self._hosts = {_hostname(host) or host.lower() for host in (*LOOPBACK, *hosts)}
        self._proxied = {_hostname(host) for host in hosts} - {*LOOPBACK, None}
        # Browsers send a cookie to every port of a host. So it is not the token itself, and each home has its own.
        proof = hmac.new(token.encode(), b"cookie", "sha256").hexdigest()
        self._cookie_name, self._cookie = f"memory-{proof[:8]}", proof[8:]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in HEADERS.items():
                    headers.setdefault(name, value)
                headers["Cache-Control"] = "no-cache" if _is_public(scope["path"]) else "no-store"
            await send(message)

        answer = self._intercept(Request(scope)) or self._app
        return await answer(scope, _limited(receive), send_with_headers)

    def _intercept(self, request: Request) -> Response | None:
        """The refusal or the sign-in that answers this request, if the routes should not."""
        headers, path = request.headers, request.scope["path"]
        if _hostname(headers.get("host", "")) not in self._hosts:
            remedy = "Add the name to `allowed_hosts` under [server] in config.toml, and restart."
            return refuse(request, 400, "The app does not answer to this host name.", remedy)
        if "origin" in headers and not self._is_own_origin(headers["origin"], headers["host"]):
            return refuse(request, 403, "The request comes from another site.", "Use the app's own pages.")
        reads = request.method in ("GET", "HEAD")
        if reads and _is_public(path):
            return None
        if reads and not path.startswith("/v1/") and _same(request.query_params.get("token", ""), self._token):
            return self._sign_in(request)

        scheme, _, bearer = headers.get("authorization", "").partition(" ")
        if not (scheme.lower() == "bearer" and _same(bearer, self._token)):
            if not _same(request.cookies.get(self._cookie_name, ""), self._cookie):
                remedy = "Open the link that `memory serve` printed, or send the home's `token` file as a bearer token."
                return refuse(request, 401, "The token is missing or wrong.", remedy, {"WWW-Authenticate": "Bearer"})
            if not reads and "origin" not in headers:
                return refuse(request, 403, "A cookie alone changes nothing.", "Send the bearer token.")
        return None

    def _is_own_origin(self, origin: str, host: str) -> bool:
        """A proxy that ends TLS may rewrite Host, so a name that the owner allowed counts on the HTTPS port."""
        scheme, _, authority = origin.lower().partition("://")
        return authority == host.lower() or (scheme == "https" and authority in self._proxied)

    def _sign_in(self, request: Request) -> Response:
        """Trade the link's token for a cookie, and take it out of the address bar."""
        query = urlencode([pair for pair in request.query_params.multi_items() if pair[0] != "token"])
        path = "/" + quote(request.scope["path"].lstrip("/"))
        response = RedirectResponse(f"{path}?{query}" if query else path, 303)
        secure = request.scope["scheme"] == "https"
        response.set_cookie(self._cookie_name, self._cookie, COOKIE_SECONDS, httponly=True, secure=secure)
        return response


def _is_public(path: str) -> bool:
    """The app's own files, which hold nothing of the owner's."""
    return path.startswith("/static/") or path == "/service-worker.js"


def _limited(receive: Receive) -> Receive:
    """Count the body as it arrives, since a chunked one declares no length."""
    size = 0

    async def counting() -> Message:
        nonlocal size
        message = await receive()
        size += len(message.get("body", b""))
        if size > MAX_BODY_BYTES:
            raise HTTPException(413, f"{_TOO_LARGE} Send it in smaller parts.")
        return message

    return counting


def _hostname(authority: str) -> str | None:
    try:
        return None if "@" in authority else urlsplit(f"//{authority}").hostname
    except ValueError:
        return None


def _same(given: str, secret: str) -> bool:
    return hmac.compare_digest(given.strip().encode(errors="replace"), secret.encode())
