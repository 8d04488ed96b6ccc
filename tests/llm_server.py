"""A loopback server that speaks the OpenAI and Anthropic APIs, for the real SDKs to talk to.

    with LlmServer() as server:
        server.script(Fault(429, retry_after=0), claims(claim("I live in Leeds.")))
        MemoryExtractor(**server.settings("anthropic")).extract("I live in Leeds.")
        assert len(server.requests) == 2

A reply is a dict or pydantic model (sent as JSON), a string (sent as it is), a `Say`, a `Fault`, or a
function from the `Recorded` request to one of these. Scripted replies are used in order, then
`server.default` for ever. The answer comes as a tool call if the request offers one.
`server.configure(home)` points a home's config.toml at the server.
"""

import json
import threading
from collections import deque
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

import tomlkit

STOPS = {
    "openai": {"complete": "stop", "truncated": "length", "refused": "stop"},
    "anthropic": {"complete": "end_turn", "truncated": "max_tokens", "refused": "refusal"},
}
BOUNDS = {"minimum", "maximum", "minLength", "maxLength", "maxItems", "default", "oneOf"}


@dataclass
class Say:
    """An answer that is late, "truncated" or "refused"."""

    content: Any = ""
    stop: str = "complete"
    delay: float = 0


@dataclass
class Fault:
    """An HTTP error, or with status 200 and a `body`, a response that is not the API's."""

    status: int
    retry_after: Any = None
    body: str | None = None
    error: dict = field(default_factory=dict)
    headers: dict = field(default_factory=dict)


@dataclass
class Recorded:
    api: str
    headers: dict
    body: dict

    @property
    def system(self):
        system = self.body["messages"][0]["content"] if self.api == "openai" else self.body["system"]
        return system if isinstance(system, str) else "".join(block["text"] for block in system)

    @property
    def user(self):
        return self.body["messages"][-1]["content"]

    @property
    def schema(self):
        """The schema that the server is asked to enforce, if any."""
        if tools := self.body.get("tools"):
            return tools[0].get("input_schema") or tools[0]["function"]["parameters"]
        shape = self.body.get("response_format", {}).get("json_schema") or self.body.get("output_config", {}).get(
            "format"
        )
        return shape and shape["schema"]

    @property
    def text(self):
        """All that a provider would bill as input."""
        return self.system + self.user + (json.dumps(self.schema, separators=(",", ":")) if self.schema else "")


def claim(quote, memory_entry=None, **fields):
    """A claim as a model would send it."""
    stated = {"type": "self_knowledge", "message": 1, "quote": quote, "memory_entry": memory_entry or quote}
    return stated | {"confidence": 0.95, "reasoning": "Stated outright.", "category": "identity"} | fields


def claims(*items, links=()):
    return {"claims": list(items), "links": list(links)}


class LlmServer:
    def __init__(self, default=None):
        self.default = claims() if default is None else default
        self.requests = []
        self._script = deque()
        self._closing = threading.Event()
        self._lock = threading.Lock()
        self._http = _Http(("127.0.0.1", 0), _Handler)
        self._http.llm = self
        self.url = f"http://127.0.0.1:{self._http.server_port}"

    def __enter__(self):
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._closing.set()
        self._http.shutdown()
        self._http.server_close()

    def script(self, *replies):
        self._script.extend(replies)

    def settings(self, provider="openai", **more):
        """Keywords for `MemoryExtractor`, and the `[extraction]` table of config.toml."""
        base_url = f"{self.url}/v1" if provider == "openai" else self.url
        return {"provider": provider, "model": "test-model", "base_url": base_url} | more

    def configure(self, home, provider="openai", **more):
        """Set `[extraction]` in the config.toml of the home at this path, and keep the other tables."""
        path = Path(home) / "config.toml"
        path.parent.mkdir(parents=True, exist_ok=True)
        config = tomlkit.parse(path.read_text() if path.exists() else "")
        config["extraction"] = self.settings(provider, **{"max_retries": 0} | more)
        path.write_text(tomlkit.dumps(config))

    def respond(self, request):
        """The status, headers and body for a request."""
        with self._lock:
            self.requests.append(request)
            reply = self._script.popleft() if self._script else self.default
        if not _is_enforceable(request.schema):
            reply = Fault(400, error={"message": "Invalid schema."})
        if request.api == "anthropic" and request.body.get("tool_choice", {}).get("type") in ("tool", "any"):
            reply = Fault(400, error={"message": "This model cannot be forced to call a tool."})
        if callable(reply):
            reply = reply(request)
        if isinstance(reply, Fault):
            # Real servers echo the request in their errors.
            error = {"type": "error", "error": {"type": "api_error", "message": request.user} | reply.error}
            wait = {} if reply.retry_after is None else {"Retry-After": str(reply.retry_after)}
            return reply.status, wait | reply.headers, json.dumps(error) if reply.body is None else reply.body
        say = reply if isinstance(reply, Say) else Say(reply)
        self._closing.wait(say.delay)
        content = say.content.model_dump(mode="json") if hasattr(say.content, "model_dump") else say.content
        text = content if isinstance(content, str) else json.dumps(content)
        answer = _openai if request.api == "openai" else _anthropic
        return (
            200,
            {},
            json.dumps(answer(request, text, say.stop, len(request.text) // 4, len(text) // 4 + 1)),
        )


def _is_enforceable(node):
    """Both APIs' rules for strict schemas at once: closed objects, everything required, no bounds."""
    if not node:
        return True
    fields = node.get("properties", {})
    closed = node.get("additionalProperties") is False and set(node.get("required", ())) == set(fields)
    inner = [*fields.values(), *node.get("anyOf", ()), node.get("items")]
    return (closed or node.get("type") != "object") and not BOUNDS & set(node) and all(map(_is_enforceable, inner))


def _openai(request, text, stop, read, written):
    message = {"role": "assistant", "content": text, "refusal": None}
    if stop == "refused":
        message |= {"content": None, "refusal": "I cannot help with that."}
    elif tools := request.body.get("tools"):
        function = {"name": tools[0]["function"]["name"], "arguments": text}
        message |= {
            "content": None,
            "tool_calls": [{"id": "call_1", "type": "function", "function": function}],
        }
    return {
        "id": "chatcmpl-1",
        "object": "chat.completion",
        "created": 0,
        "model": request.body["model"],
        "choices": [{"index": 0, "message": message, "finish_reason": STOPS["openai"].get(stop, stop)}],
        "usage": {"prompt_tokens": read, "completion_tokens": written, "total_tokens": read + written},
    }


def _anthropic(request, text, stop, read, written):
    block, reason = {"type": "text", "text": text}, STOPS["anthropic"].get(stop, stop)
    if (tools := request.body.get("tools")) and stop != "refused":
        try:
            arguments = json.loads(text)
        except ValueError:
            arguments = {}  # This API only ever delivers a tool's input as an object.
        block = {"type": "tool_use", "id": "toolu_1", "name": tools[0]["name"], "input": arguments}
        reason = "tool_use" if stop == "complete" else reason
    return {
        "id": "msg_1",
        "type": "message",
        "role": "assistant",
        "model": request.body["model"],
        "content": [block],
        "stop_reason": reason,
        "stop_sequence": None,
        "usage": {"input_tokens": read, "output_tokens": written},
    }


class _Http(ThreadingHTTPServer):
    request_queue_size = 64


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        api = {"/v1/chat/completions": "openai", "/v1/messages": "anthropic"}.get(self.path)
        sent = {name.lower(): value for name, value in self.headers.items()}
        status, headers, text = self.server.llm.respond(Recorded(api, sent, body)) if api else (404, {}, "{}")
        payload = text.encode()
        try:
            self.send_response(status)
            for name, value in ({"Content-Type": "application/json", "Content-Length": len(payload)} | headers).items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(payload)
        except ConnectionError:
            pass  # The client timed out, as its test meant it to.

    def log_message(self, *_):
        pass
