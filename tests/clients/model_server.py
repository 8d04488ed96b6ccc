"""A loopback model for the real agents: it streams scripted replies in each vendor's format, and records requests.

A reply is a string, a `Call` or a `Refusal`. The agents also ask for titles and summaries on the side, and those
requests take nothing from the script.
"""

import json
import threading
from collections import deque
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from typing import Any

_numbers = count(1)


@dataclass
class Call:
    """A tool's name and arguments. Codex's one tool takes a program instead."""

    tool: str
    arguments: Any


@dataclass
class Refusal:
    status: int
    type: str


class ModelServer(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.expect()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def expect(self, *replies, then="Done."):
        """Start a new recording."""
        self.script, self.default, self.requests = deque(replies), then, []

    @property
    def turns(self):
        """The requests of the conversation itself, each as one string."""
        return [json.dumps(body, ensure_ascii=False) for body in self.requests if _is_turn(body)]

    def reply_to(self, body):
        self.requests.append(body)
        if not _is_turn(body):
            return "A title"
        return self.script.popleft() if self.script else self.default


def _is_turn(body):
    """Codex offers its tools even when it wants a title, but then it also gives a format."""
    has_tools = any(part.get("tools") for part in (body, *body.get("input", ())))
    return has_tools and not body.get("text", {}).get("format")


def _messages(reply, body):
    """Anthropic's Messages API."""
    if isinstance(reply, Call):
        block = {"type": "tool_use", "id": f"toolu_{next(_numbers)}", "name": reply.tool, "input": {}}
        delta, stop = {"type": "input_json_delta", "partial_json": json.dumps(reply.arguments)}, "tool_use"
    else:
        block, delta, stop = {"type": "text", "text": ""}, {"type": "text_delta", "text": reply}, "end_turn"
    message = {"id": f"msg_{next(_numbers)}", "type": "message", "role": "assistant", "model": body["model"]}
    return [
        {"type": "message_start", "message": message | {"content": [], "usage": {"input_tokens": 900}}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": stop}, "usage": {"output_tokens": 20}},
        {"type": "message_stop"},
    ]


def _responses(reply, body):
    """OpenAI's Responses API."""
    number = next(_numbers)
    if isinstance(reply, Call):
        item = {"type": "custom_tool_call", "call_id": f"call_{number}", "name": reply.tool, "input": reply.arguments}
    else:
        content = [{"type": "output_text", "text": reply}]
        item = {"type": "message", "role": "assistant", "id": f"msg_{number}", "content": content}
    usage = {"input_tokens": 900, "output_tokens": 20, "total_tokens": 920}
    return [
        {"type": "response.created", "response": {"id": f"resp_{number}"}},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {"id": f"resp_{number}", "usage": usage}},
    ]


def _chat_completions(reply, body):
    if isinstance(reply, Call):
        function = {"name": reply.tool, "arguments": json.dumps(reply.arguments)}
        call = {"index": 0, "id": f"call_{next(_numbers)}", "type": "function", "function": function}
        choice = {"delta": {"role": "assistant", "tool_calls": [call]}, "finish_reason": "tool_calls"}
    else:
        choice = {"delta": {"role": "assistant", "content": reply}, "finish_reason": "stop"}
    usage = {"prompt_tokens": 900, "completion_tokens": 20, "total_tokens": 920}
    return [{"id": "chat", "model": body["model"], "choices": [choice | {"index": 0}], "usage": usage}]


def _generate_content(reply, body):
    """Google's Gemini API."""
    part = (
        {"functionCall": {"name": reply.tool, "args": reply.arguments}} if isinstance(reply, Call) else {"text": reply}
    )
    candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
    usage = {"promptTokenCount": 900, "candidatesTokenCount": 20, "totalTokenCount": 920}
    return [{"candidates": [candidate], "usageMetadata": usage}]


_APIS = {
    "/v1/messages": _messages,
    "/v1/responses": _responses,
    "/v1/chat/completions": _chat_completions,
    ":streamGenerateContent": _generate_content,
}


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        path = self.path.partition("?")[0]
        api = next((api for ending, api in _APIS.items() if path.endswith(ending)), None)
        reply = self.server.reply_to(body) if api else Refusal(404, "not_found_error")
        if isinstance(reply, Refusal):
            error = {"type": "error", "error": {"type": reply.type, "message": "Refused."}}
            self._send(reply.status, "application/json", json.dumps(error))
        else:
            self._send(200, "text/event-stream", "".join(map(_event, api(reply, body))))

    def _send(self, status, kind, text):
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(text.encode())))
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *_):
        pass


def _event(data):
    name = f"event: {data['type']}\n" if "type" in data else ""
    return f"{name}data: {json.dumps(data)}\n\n"
