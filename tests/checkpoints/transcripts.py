"""Invented agent sessions, written in the agents' own formats, and a real repository for them to work in."""

import json
import os
import subprocess
from datetime import datetime, timedelta


class Repository:
    def __init__(self, path):
        self.path = path
        path.mkdir()
        self.git("init", "-b", "main")

    def git(self, *arguments, when="2026-03-01T09:00:00Z"):
        identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
        dates = {"GIT_AUTHOR_DATE": when, "GIT_COMMITTER_DATE": when}
        done = subprocess.run(
            ["git", *identity, *arguments], cwd=self.path, env=os.environ | dates, check=True, capture_output=True
        )
        return done.stdout.decode().strip()

    def commit(self, files, when="2026-03-01T09:00:00Z"):
        for name, content in files.items():
            (self.path / name).write_text(content)
        self.git("add", "-A")
        self.git("commit", "-m", "Change", when=when)
        return self.git("rev-parse", "HEAD")


class ClaudeSession:
    """Each record is appended at once, a minute after the one before."""

    def __init__(self, home, name, cwd, start="2026-03-10T09:00:00Z", **options):
        self.name, self.cwd, self.now = name, cwd, datetime.fromisoformat(start)
        root = home.folder / "claude"
        self.path = root / "projects" / "project" / f"{name}.jsonl"
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self.path.touch()
        self._count = 0
        home.memory.add("claude-code", root, **options)

    def at(self, time):
        self.now = datetime.fromisoformat(time)
        return self

    def owner(self, text):
        return self._write("user", {"content": text})

    def reply(self, text="Done.", tokens=20_000):
        return self._write(
            "assistant", {"content": [{"type": "text", "text": text}], "usage": {"input_tokens": tokens}}
        )

    def read(self, name, content=None):
        lines = content and content.count("\n") + 1
        return self._tool("Read", name, {}, {"file": {"content": content, "numLines": lines, "totalLines": lines}})

    def edit(self, name, content=None):
        return self._tool("Write" if content else "Edit", name, {"content": content}, {})

    def run(self, command, failed=False):
        return self._call("Bash", {"command": command}, {}, failed)

    def _tool(self, tool, name, arguments, details):
        return self._call(tool, arguments | {"file_path": str(self.cwd / name)}, details)

    def _call(self, tool, arguments, details, failed=False):
        call = {"id": f"call{self._count}", "name": tool, "input": arguments}
        self._write("assistant", {"content": [call | {"type": "tool_use"}]})
        result = {"type": "tool_result", "tool_use_id": call["id"], "content": "ok"}
        result |= {"content": "Exit code 1", "is_error": True} if failed else {}
        return self._write("user", {"content": [result]}, toolUseResult=details)

    def _write(self, kind, message, **more):
        self._count += 1
        self.now += timedelta(minutes=1)
        uuid = f"{self.name}-{self._count}"
        record = {"type": kind, "uuid": uuid, "sessionId": self.name, "cwd": str(self.cwd), "gitBranch": "main"}
        record |= {"timestamp": self.now.isoformat(), "message": message | {"role": kind, "id": uuid}}
        with self.path.open("a") as transcript:
            transcript.write(json.dumps(record | more) + "\n")
        return self


def codex_session(home, cwd, commit, prompt, read):
    """One turn that prints a file, which leaves its content out of our reach."""
    records = [
        ("session_meta", {"id": "0199-abc", "cwd": str(cwd), "git": {"branch": "main", "commit_hash": commit}}),
        ("event_msg", {"type": "user_message", "message": prompt}),
        ("event_msg", {"type": "exec_command_end", "parsed_cmd": [{"type": "read", "path": read}]}),
        ("event_msg", {"type": "agent_message", "message": "I have read it."}),
    ]
    path = home.folder / "codex" / "sessions" / "2026" / "03" / "10" / "rollout-2026-03-10T09-00-00-0199-abc.jsonl"
    path.parent.mkdir(parents=True)
    lines = (
        json.dumps({"timestamp": f"2026-03-10T09:0{minute}:00Z", "type": kind, "payload": payload})
        for minute, (kind, payload) in enumerate(records)
    )
    path.write_text("\n".join(lines) + "\n")
    home.memory.add("codex", home.folder / "codex")
