"""Invented records of each format, and ways to save and read them."""

import json
import sqlite3
import zipfile
from collections import Counter
from contextlib import closing

from memory_assets.models import Command, Event, Problem, Skipped

WHEN = "2025-03-14T09:30:00Z"


class Reading:
    """Everything that a kind yields for a root, sorted by type."""

    def __init__(self, kind, root):
        records = [record for file in kind.files(root) for record in kind.read(root, file)]
        self.events = [record for record in records if isinstance(record, Event)]
        self.commands = [record for record in records if isinstance(record, Command)]
        self.problems = [record for record in records if isinstance(record, Problem)]
        self.skipped = dict(sum((Counter({r.reason: r.count}) for r in records if isinstance(r, Skipped)), Counter()))
        self.prompts = [event for event in self.events if event.role == "owner"]
        self.replies = [event for event in self.events if event.role == "assistant"]
        self.typed = [event.text for event in self.prompts]
        self.ids = [event.external_id for event in self.events]


def save(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return path


def as_lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


def save_zip(path, members):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return path


def text_block(text):
    return {"type": "text", "text": text}


def claude_user(uuid, content, **fields):
    record = {"type": "user", "uuid": uuid, "sessionId": "s1", "cwd": "/code/kiln", "gitBranch": "main"}
    return record | {"timestamp": WHEN, "message": {"role": "user", "content": content}} | fields


def claude_reply(uuid, *blocks, identity=None, **message):
    message = {"id": identity or f"msg-{uuid}", "model": "sonnet", "content": list(blocks)} | message
    return claude_user(uuid, "", type="assistant", message=message)


def claude_tool(uuid, name, arguments, details=None, **result):
    call = {"type": "tool_use", "id": uuid, "name": name, "input": arguments}
    output = {"type": "tool_result", "tool_use_id": uuid, "content": "done"} | result
    return [claude_reply(uuid, call), claude_user(f"{uuid}-result", [output], toolUseResult=details)]


def codex_record(kind, /, **payload):
    return {"timestamp": WHEN, "type": kind, "payload": payload}


def codex_header(session="s1", **meta):
    return codex_record("session_meta", **{"id": session, "cwd": "/code/kiln", "source": "cli"} | meta)


def codex_event(kind, **payload):
    return codex_record("event_msg", type=kind, **payload)


def codex_turn(turn, prompt, reply="Done."):
    return [
        codex_event("task_started", turn_id=turn),
        codex_record("response_item", type="message", role="user", content=[text_block(prompt)]),
        codex_event("user_message", message=prompt),
        codex_event("agent_message", message=reply),
    ]


def gpt_node(key, parent, role, *parts, form="text", **fields):
    content = {"content_type": form, "parts": list(parts)}
    return {key: {"parent": parent, "message": {"id": key, "author": {"role": role}, "content": content} | fields}}


def gpt_conversation(*nodes, **fields):
    mapping = {"root": {"parent": None, "message": None}} | {k: v for node in nodes for k, v in node.items()}
    conversation = {"id": "c1", "title": "Glazes", "create_time": 1741944600.0, "mapping": mapping}
    return conversation | {"current_node": list(mapping)[-1]} | fields


def web_message(uuid, sender, text, **fields):
    return {"uuid": uuid, "sender": sender, "text": text, "created_at": WHEN} | fields


def web_conversation(*messages, **fields):
    return {"uuid": "c1", "name": "Glazes", "chat_messages": list(messages)} | fields


def cursor_line(role, text, *tools):
    calls = [{"type": "tool_use", "name": name, "input": arguments} for name, arguments in tools]
    return {"role": role, "message": {"content": [text_block(text), *calls]}}


def cursor_composer(name, /, *bubbles, **fields):
    headers = [{"bubbleId": f"b{index}"} for index in range(len(bubbles))]
    composer = {"createdAt": 1741944600000, "lastUpdatedAt": 1, "fullConversationHeadersOnly": headers}
    rows = {f"bubbleId:{name}:b{index}": bubble for index, bubble in enumerate(bubbles)}
    return rows | {f"composerData:{name}": composer | fields}


def save_cursor_state(path, rows, table="cursorDiskKV"):
    path.parent.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.execute(f"CREATE TABLE IF NOT EXISTS {table} (key TEXT UNIQUE ON CONFLICT REPLACE, value)")
        values = [(key, json.dumps(row) if isinstance(row, dict) else row) for key, row in rows.items()]
        connection.executemany(f"INSERT INTO {table} VALUES (?, ?)", values)
    return path
