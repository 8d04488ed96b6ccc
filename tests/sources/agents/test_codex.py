import json

import pytest
import zstandard

from memory_assets.sources.codex import KIND
from tests.sources.agents.invented import (
    Reading,
    as_lines,
    codex_event,
    codex_header,
    codex_record,
    codex_turn,
    save,
    text_block,
)


@pytest.fixture
def read(tmp_path):
    return lambda *records: Reading(KIND, save(tmp_path / "rollout-1.jsonl", as_lines(records)))


def uuid_at(milliseconds):
    return f"{milliseconds:012x}70008000000000000000"


def call(name, arguments, output="Process exited with code 0"):
    return [
        codex_record("response_item", type="function_call", name=name, call_id="c", arguments=json.dumps(arguments)),
        codex_record("response_item", type="function_call_output", call_id="c", output=output),
    ]


def test_a_message_written_twice_is_one_event_but_one_typed_twice_is_two(read):
    reading = read(codex_header(), *codex_turn("t1", "continue"), *codex_turn("t2", "continue"))
    assert reading.typed == ["continue", "continue"]
    assert len(set(reading.ids)) == 4


def test_completed_items_give_one_owner_message_a_prompt(read):
    prompt = {"type": "UserMessage", "content": [text_block("Use tabs."), {"type": "local_image"}]}
    reading = read(
        codex_header(),
        codex_record("response_item", type="message", role="user", content=[text_block("Use tabs.")]),
        codex_event("item_completed", turn_id="t1", item=prompt),
        codex_event("item_completed", turn_id="t1", item={"type": "AgentMessage", "content": [text_block("Yes.")]}),
    )
    assert [event.text for event in reading.events] == ["Use tabs.", "Yes."]


def test_a_subagent_that_replays_its_parent_gives_nothing(read):
    reading = read(codex_header("s2", source={"subagent": "review"}), codex_header(), *codex_turn("t1", "Hi"))
    assert (reading.events, reading.skipped) == ([], {"subagent session": 1})


def test_scripts_and_canned_reviews_are_not_the_owner(read):
    assert read(codex_header(source="exec"), *codex_turn("t1", "Run the job")).typed == []
    review = [
        codex_event("entered_review_mode"),
        *codex_turn("t1", "Review"),
        codex_event("exited_review_mode"),
    ]
    assert read(codex_header(), *review, *codex_turn("t2", "Fix it")).typed == ["Fix it"]


def test_the_desktop_preamble_is_cut(read):
    prompt = "# Files mentioned by the user:\n\n## a.png\n\n## My request for Codex:\nCrop it"
    assert read(codex_header(), *codex_turn("t1", prompt)).typed == ["Crop it"]


def test_a_fork_keeps_the_identity_thread_and_time_of_replayed_turns(read):
    parent, old, fork, new = (uuid_at(1_700_000_000_000 + step * 1000) for step in range(4))
    history = [codex_header(parent), *codex_turn(old, "First")]
    original = read(*history)
    forked = read(codex_header(fork, forked_from_id=parent), *history, *codex_turn(new, "Second"))
    assert forked.ids[:2] == original.ids
    assert [event.thread_id for event in forked.prompts] == [parent, fork]
    assert forked.prompts[0].ts.timestamp() == 1_700_000_001


def test_the_bare_layout_is_read_from_filtered_items(read):
    def message(role, text):
        return {"type": "message", "role": role, "content": [text_block(text)]}

    reading = read(
        {"id": "s1", "timestamp": "2025-08-01T10:00:00Z", "instructions": None, "git": {"branch": "dev"}},
        {"record_type": "state"},
        message("user", "<environment_context><cwd>/code/kiln</cwd></environment_context>"),
        message("user", "# AGENTS.md instructions for /code/kiln\nAlways use tabs"),
        message("user", "Add a test"),
        message("assistant", "Added."),
    )
    assert [(event.text, event.cwd, event.turn.branch, event.ts.month) for event in reading.events] == [
        ("Add a test", "/code/kiln", "dev", 8),
        ("Added.", "/code/kiln", "dev", 8),
    ]


def test_a_reply_carries_what_a_checkpoint_needs(read):
    git = {"branch": "main", "commit_hash": "abc123", "repository_url": "git@example.org:ada/kiln.git"}
    changes = {"/code/kiln/empty.py": {"type": "add", "content": ""}}
    [reply] = read(
        codex_header(git=git),
        codex_record("turn_context", turn_id="t1", model="gpt-x"),
        *call("exec_command", {"cmd": "sed -n '1,20p' src/a.py | head", "workdir": "/code/kiln"}),
        *call("exec_command", {"cmd": "cat gone.py"}, output="Process exited with code 1"),
        *call("shell", {"command": ["apply_patch", "*** Begin Patch\n*** Update File: b.py\n@@\n"]}),
        codex_event("patch_apply_end", success=True, changes=changes),
        codex_event("patch_apply_end", success=False, changes={"/code/kiln/no.py": {}}),
        codex_event("agent_message", message="Working."),
        codex_event("token_count", info={"last_token_usage": {"total_tokens": 900}, "model_context_window": 8000}),
        codex_event("turn_aborted", reason="interrupted"),
    ).events
    turn = reply.turn
    assert (reply.remote, turn.commit, turn.model) == (git["repository_url"], "abc123", "gpt-x")
    assert (turn.context_tokens, turn.context_window, turn.interrupted) == (900, 8000, True)
    assert [(use.path, use.action, use.blob) for use in turn.files] == [
        ("/code/kiln/src/a.py", "read", None),
        ("/code/kiln/b.py", "edited", None),
        ("/code/kiln/empty.py", "edited", "e69de29bb2d1d6434b8b29ae775ad8c2e48c5391"),
    ]


def test_an_archived_and_compressed_rollout_gives_the_same_events(tmp_path, monkeypatch):
    rollout = as_lines([codex_header(), *codex_turn("t1", "Hello")]).encode()
    plain = save(tmp_path / "rollout-1.jsonl", rollout)
    home = tmp_path / "codex"
    packed = save(home / "archived_sessions/rollout-1.jsonl.zst", zstandard.compress(rollout))
    save(home / "auth.json", "{}")
    save(home / "history.jsonl", '{"session_id": "s1", "ts": 1, "text": "Hello"}\n')
    monkeypatch.setenv("CODEX_HOME", str(home))
    assert (list(KIND.discover()), list(KIND.files(home)), KIND.detect(home)) == ([home], [packed], True)
    assert Reading(KIND, home).events == Reading(KIND, plain).events != []


def test_sessions_that_number_their_turns_share_no_message(tmp_path):
    for session in ("s1", "s2"):
        save(tmp_path / f"{session}.jsonl", as_lines([codex_header(session), *codex_turn("1", "continue")]))
    assert len(set(Reading(KIND, tmp_path).ids)) == 4
