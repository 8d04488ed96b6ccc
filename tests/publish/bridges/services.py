"""Loopback stand-ins for the services behind the bridges. The vendors' own clients talk to them."""

import json
import threading
import uuid
import zlib
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

AGENT = "agent-7c1f"
DIMENSIONS = 8


class Service:
    """`status` fails every request; `lose_replies` carries them out and then hangs up."""

    def __init__(self):
        self.status, self.lose_replies, self.requests, self.keys = None, False, [], set()
        self._http = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._http.service = self
        self.url = f"http://127.0.0.1:{self._http.server_port}"

    def __enter__(self):
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._http.shutdown()
        self._http.server_close()


class Embeddings(Service):
    def answer(self, method, path, query, body):
        vectors = [[zlib.crc32(f"{n}{text}".encode()) / 2**32 for n in range(DIMENSIONS)] for text in body["input"]]
        return 200, {"data": [{"index": n, "embedding": vector} for n, vector in enumerate(vectors)]}


class LettaServer(Service):
    """Archival memory. Requests are checked against the SDK's parameter types, and replies built from its models."""

    def __init__(self):
        super().__init__()
        self.passages, self.before_create = {}, lambda text: None

    def settings(self):
        return f'[letta]\nbase_url = "{self.url}"\nagent_id = "{AGENT}"\n'

    def texts(self):
        return sorted(passage.text for passage in self.passages.values())

    def store(self, **fields):
        from letta_client.types import Passage

        passage = Passage(id=f"passage-{uuid.uuid4()}", **fields)
        self.passages[passage.id] = passage
        return passage

    def answer(self, method, path, query, body):
        from letta_client.types.agents import PassageCreateParams, PassageListParams
        from pydantic import TypeAdapter

        collection, _, passage_id = path.partition("/archival-memory")
        if collection != f"/v1/agents/{AGENT}":
            return 404, {"detail": "Agent not found"}
        if method == "POST":
            fields = TypeAdapter(PassageCreateParams).validate_python(body, extra="forbid")
            return self.before_create(fields["text"]) or (200, [self.store(**fields).to_dict(mode="json")])
        if method == "DELETE":
            return (200, None) if self.passages.pop(passage_id[1:], None) else (404, {"detail": "Not found"})
        wanted, ids = TypeAdapter(PassageListParams).validate_python(query, extra="forbid"), list(self.passages)
        first = ids.index(wanted["after"]) + 1 if "after" in wanted else 0
        return 200, [self.passages[id_].to_dict(mode="json") for id_ in ids[first : first + wanted["limit"]]]


class HostedMem0(Service):
    """Adds wait in a queue until `work` is called. A page holds one entry."""

    def __init__(self):
        super().__init__()
        self.queued, self.entries = [], {}

    def settings(self):
        return f'[mem0]\nhosted = true\nbase_url = "{self.url}"\n'

    def texts(self):
        return sorted(entry["memory"] for entry in self.entries.values())

    def work(self):
        while self.queued:
            body, id_ = self.queued.pop(0), str(uuid.uuid4())
            assert (body["infer"], body["user_id"]) == (False, "owner")
            self.entries[id_] = {"id": id_, "memory": body["messages"][0]["content"], "metadata": body["metadata"]}

    def answer(self, method, path, query, body):
        if path == "/v1/ping/":
            return 200, {"org_id": "org", "project_id": "project", "user_email": "ines@example.org"}
        if path == "/v3/memories/add/":
            self.queued.append(body)
            return 200, {"status": "PENDING", "event_id": str(uuid.uuid4())}
        if path == "/v3/memories/":
            page, entries = int(query["page"]), list(self.entries.values())
            return 200, {"results": entries[page - 1 : page], "next": "more" if page < len(entries) else None}
        if (id_ := path.split("/")[3]) not in self.entries:
            return 404, {"detail": "Memory not found"}
        if method == "PUT":
            self.entries[id_] |= {"memory": body["text"], "metadata": body["metadata"]}
        else:
            del self.entries[id_]
        return 200, {}


class EmbeddedMem0:
    """A real Mem0 on embedded Qdrant, read through a `Memory` of its own."""

    def __init__(self, folder, embeddings):
        self.embeddings = embeddings
        openai = {"api_key": "test", "openai_base_url": embeddings.url}
        self.config = {
            "embedder": {"provider": "openai", "config": openai},
            "vector_store": {"provider": "qdrant", "config": {"path": str(folder), "embedding_model_dims": DIMENSIONS}},
        }
        self._reader = self.config | {"llm": {"provider": "openai", "config": openai}, "history_db_path": ":memory:"}

    def settings(self):
        import tomlkit

        return tomlkit.dumps({"mem0": {"config": self.config}})

    def visit(self, action):
        from mem0 import Memory

        with Memory.from_config(self._reader) as memory:
            try:
                return action(memory)
            finally:
                memory.vector_store.client.close()

    def entries(self):
        return self.visit(lambda memory: memory.get_all(filters={"user_id": "owner"})["results"])

    def texts(self):
        return sorted(entry["memory"] for entry in self.entries())


class _Handler(BaseHTTPRequestHandler):
    def respond(self):
        service, url = self.server.service, urlsplit(self.path)
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "null")
        service.requests.append(self.command)
        service.keys.add(self.headers.get("Authorization"))
        if service.status:
            status, reply = service.status, {"detail": f"Could not handle {body}"}
        else:
            status, reply = service.answer(self.command, url.path, dict(parse_qsl(url.query)), body)
        if not service.lose_replies:
            content = json.dumps(reply).encode()
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            self.wfile.write(content)

    do_GET = do_POST = do_PUT = do_DELETE = respond

    def log_message(self, *_):
        pass
