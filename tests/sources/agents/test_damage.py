"""No reader raises, whatever is wrong with its file."""

import copy
import json

import pytest
import zstandard
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from memory_assets.sources import source_kind
from memory_assets.sources.redaction import redact
from tests.sources.agents import invented as made

seeded = settings(
    derandomize=True, database=None, deadline=None, max_examples=60, suppress_health_check=list(HealthCheck)
)

EDIT = {"file_path": "a.py", "old_string": "1", "new_string": "2"}
QUESTION = {"question": "Which?", "options": [{"label": "One"}], "multiSelect": True}
GEMINI_CALL = {
    "name": "run_shell_command",
    "args": {"command": "make"},
    "status": "success",
    "result": [{"functionResponse": {"response": {"output": "Exit Code: 1"}}}],
}
COMPOSER = made.cursor_composer(
    "c",
    {"type": 1, "text": "Hi", "createdAt": made.WHEN},
    {"type": 2, "text": "Yes", "toolFormerData": {"name": "write", "status": "completed", "rawArgs": "{}"}},
    name="Tabs",
)
VALID = {
    "claude-code": [
        made.claude_user("u", [made.text_block("Hi")]),
        *made.claude_tool("t", "Edit", EDIT, {"originalFile": "1"}),
        *made.claude_tool("b", "Bash", {"command": "make"}, content="Exit code 1", is_error=True),
        *made.claude_tool("q", "AskUserQuestion", {"questions": [QUESTION]}, {"answers": {"Which?": "Mine"}}),
        made.claude_reply("a", made.text_block("Yes"), usage={"input_tokens": 1}),
    ],
    "codex": [
        made.codex_header(git={"branch": "main"}, forked_from_id="s0"),
        *made.codex_turn("t", "Hi"),
        made.codex_record(
            "response_item", type="function_call", name="shell", call_id="c", arguments='{"cmd": "cat a.py"}'
        ),
        made.codex_event(
            "exec_command_end", call_id="c", command=["sh", "-c", "cat a.py"], exit_code=1, source="agent"
        ),
        made.codex_record("response_item", type="function_call_output", call_id="c", output="x"),
        made.codex_event("patch_apply_end", success=True, changes={"a.py": {"type": "add", "content": "x"}}),
    ],
    "gemini": [
        {"sessionId": "s1", "projectHash": "ab12"},
        {"id": "u", "type": "user", "content": [{"text": "Hi"}]},
        {"id": "a", "type": "gemini", "content": "Yes", "tokens": {"total": 1}, "toolCalls": [GEMINI_CALL]},
    ],
    "cursor": [made.cursor_line("assistant", "Yes", ("Write", {"path": "/a.py", "contents": "x"}))],
    "chatgpt": [
        made.gpt_conversation(made.gpt_node("q", "root", "user", "Hi"), made.gpt_node("a", "q", "assistant", "Yes"))
    ],
    "claude-ai": [
        made.web_conversation(
            made.web_message("q", "human", "Hi"),
            made.web_message("a", "assistant", "Yes", parent_message_uuid="q"),
        )
    ],
    "jsonl": [{"id": "1", "thread": "t", "ts": made.WHEN, "author": "ada", "role": "owner", "text": "Hi"}],
}
ODD_VALUES = [
    None,
    True,
    -1,
    2**70,
    1e308,
    float("nan"),
    "",
    " ",
    "\ud83d",
    "\0",
    "9" * 30,
    [],
    [[]],
    {},
    {"a": []},
]


def mistyped(value):
    """Every copy of a value in which one part, at any depth, has been replaced by an odd one."""
    yield from ODD_VALUES
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            for replacement in mistyped(value[key]):
                changed = copy.copy(value)
                changed[key] = replacement
                yield changed


@st.composite
def damaged(draw, data):
    for _ in range(draw(st.integers(1, 3))):
        start = draw(st.integers(0, len(data)))
        patch = draw(st.binary(max_size=4) | st.sampled_from([b"\n", b'"', b"}", b"[", b"\\ud83d", b"\xff\xfe"]))
        data = data[:start] + patch + data[start + draw(st.sampled_from([0, 1, 4, 40, 10**6])) :]
    return data


def assert_storable(name, path):
    source_kind(name).detect(path)
    reading = made.Reading(source_kind(name), path)
    for event in map(redact, reading.events):
        assert event.model_dump_json()
        assert "".join(event.text[span.start : span.end] for span in event.spans) == event.text
    assert all(problem.cause.encode() and problem.remedy for problem in reading.problems)


@pytest.mark.parametrize("name", VALID)
def test_any_field_may_hold_any_type(tmp_path, name):
    for records in mistyped(VALID[name]):
        assert_storable(name, made.save(tmp_path / "x.jsonl", json.dumps(records)))


def test_any_field_of_a_cursor_database_may_hold_any_type(tmp_path):
    variants = [rows for rows in mistyped(COMPOSER) if isinstance(rows, dict)]
    rows = {
        key.replace(":c", f":c{number}"): json.dumps(value)
        for number, variant in enumerate(variants)
        for key, value in variant.items()
    }
    assert_storable("cursor", made.save_cursor_state(tmp_path / "state.vscdb", rows))


@pytest.mark.parametrize("name", VALID)
@seeded
@given(data=st.data())
def test_damaged_bytes_never_raise(tmp_path, name, data):
    text = data.draw(st.sampled_from([made.as_lines(VALID[name]), json.dumps(VALID[name], indent=1)]))
    content = text.encode(data.draw(st.sampled_from(["utf-8", "utf-16"])))
    assert_storable(name, made.save(tmp_path / "x.jsonl", data.draw(damaged(content))))


@pytest.mark.parametrize("container", ["zip", "zst", "vscdb"])
@seeded
@given(data=st.data())
def test_damaged_containers_never_raise(tmp_path, container, data):
    whole = tmp_path / "whole"
    if not whole.exists():
        if container == "zip":
            made.save_zip(whole, {"conversations.json": json.dumps(VALID["chatgpt"])})
        elif container == "zst":
            made.save(whole, zstandard.compress(made.as_lines(VALID["codex"]).encode()))
        else:
            made.save_cursor_state(whole, COMPOSER)
    name = {"zip": "chatgpt", "zst": "codex", "vscdb": "cursor"}[container]
    assert_storable(name, made.save(tmp_path / f"x.{container}", data.draw(damaged(whole.read_bytes()))))


@pytest.mark.parametrize("name", VALID)
def test_a_file_that_vanished_is_a_problem(tmp_path, name):
    [problem] = source_kind(name).read(tmp_path, tmp_path / "gone.jsonl")
    assert "cannot be read" in problem.cause
