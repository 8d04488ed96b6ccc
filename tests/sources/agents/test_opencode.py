import json
import sqlite3
from contextlib import closing

from memory_assets.sources import detect_kinds, opencode
from tests.sources.agents.invented import Reading

START = 1_741_944_600_000


def text(words, **fields):
    return {"type": "text", "text": words} | fields


def tool(name, arguments, status="completed", **state):
    return {"type": "tool", "tool": name, "state": {"status": status, "input": arguments} | state}


HISTORY = [
    ("user", [text('"Fix the \\"glaze\\" table"'), text("Called the Read tool: I live in Oslo.", synthetic=True)]),
    (
        "assistant",
        [
            tool("bash", {"command": "make fire"}, output="no kiln\n", metadata={"exit": 2}),
            tool("bash", {"command": "rm pots"}, "error", error="The user rejected permission to use this tool."),
            tool("write", {"filePath": "/code/kiln/glaze.txt", "content": ""}),
        ],
    ),
    ("assistant", [text("Fixed.")]),
]


def save_database(path, *sessions):
    """Each session is its name, its parent, the second at which it began, and its messages a second apart."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(path)) as db, db:
        db.executescript(
            """create table session (id, parent_id, directory, title, time_created);
               create table message (id, session_id, time_created, data); create table part (id, message_id, data)"""
        )
        for name, parent, began, messages in sessions:
            db.execute(
                "insert into session values (?, ?, '/code/kiln', 'Glazes', ?)", (name, parent, START + began * 1000)
            )
            for number, (role, parts) in enumerate(messages):
                message = (f"{name}-{number}", name, START + number * 1000, json.dumps({"role": role}))
                db.execute("insert into message values (?, ?, ?, ?)", message)
                for place, part in enumerate(parts):
                    data = part if isinstance(part, str) else json.dumps(part)
                    db.execute("insert into part values (?, ?, ?)", (f"{message[0]}-{place}", message[0], data))
    return path.parent


def test_sessions_are_found_and_read_with_their_commands(tmp_path, monkeypatch):
    child = [("user", [text("Search the code")]), ("assistant", [tool("bash", {"command": "ls"}), "{broken"])]
    root = save_database(tmp_path / "opencode/opencode.db", ("s1", None, 0, HISTORY), ("s2", "s1", 0, child))
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    assert (list(opencode.KIND.discover()), detect_kinds(root)) == ([root], [opencode.KIND])
    reading = Reading(opencode.KIND, root)
    assert [(e.text, e.cwd, e.title) for e in reading.events] == [
        ('Fix the "glaze" table', "/code/kiln", "Glazes"),
        ("Fixed.", "/code/kiln", "Glazes"),
    ]
    assert [(c.command, c.outcome, c.error, c.thread_id) for c in reading.commands] == [
        ("make fire", "failed", "no kiln", "s1"),
        ("rm pots", "stopped", None, "s1"),
        ("ls", "unknown", None, "s1"),
    ]
    assert len(reading.problems) == 1


def test_a_fork_adds_only_its_own_messages_and_has_its_parents_files(tmp_path):
    fork = [*HISTORY, ("user", [text("Now the tiles")]), ("assistant", [text("Done.")])]
    reading = Reading(
        opencode.KIND, save_database(tmp_path / "opencode.db", ("s1", None, 0, HISTORY), ("s2", None, 3, fork))
    )
    assert (len(set(reading.ids)), len({command.external_id for command in reading.commands})) == (4, 2)
    last = reading.replies[-1]
    assert (last.thread_id, [use.path for use in last.turn.files]) == ("s2", ["/code/kiln/glaze.txt"])
