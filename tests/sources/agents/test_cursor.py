import json

import pytest

from memory_assets.sources.cursor import KIND
from tests.sources.agents.invented import (
    Reading,
    as_lines,
    cursor_composer,
    cursor_line,
    save,
    save_cursor_state,
)

ASK, ANSWER = {"type": 1, "text": "Use tabs"}, {"type": 2, "text": "Will do."}
TRANSCRIPTS = "projects/code-my-kiln/agent-transcripts"


@pytest.fixture
def state(tmp_path):
    return tmp_path / "User/globalStorage/state.vscdb"


def query(text):
    return cursor_line("user", f"<user_query>\n{text}\n</user_query>")


def test_null_empty_and_damaged_values_cost_only_themselves(state):
    broken = {"composerData:a": None, "composerData:b": b"", "composerData:d": "{oops"}
    reading = Reading(KIND, save_cursor_state(state, broken | cursor_composer("c", ASK, None, ANSWER)))
    assert [event.text for event in reading.events] == ["Use tabs", "Will do."]
    assert ["composerData:d" in problem.cause for problem in reading.problems] == [True]


def test_a_new_bubble_is_read_although_last_updated_is_unchanged(state):
    before = Reading(KIND, save_cursor_state(state, cursor_composer("c", ASK, ANSWER)))
    after = Reading(KIND, save_cursor_state(state, cursor_composer("c", ASK, ANSWER, ASK)))
    assert after.ids[:2] == before.ids
    assert len(set(after.ids)) == 3


def test_drafts_stale_bubbles_simulated_prompts_and_subagents_are_not_the_owner(state):
    rows = cursor_composer("c", ASK | {"isSimulatedMsg": True}, text="A draft") | {"bubbleId:c:stale": ASK}
    rows |= cursor_composer("d", ASK, subagentInfo={"parent": "c"})
    reading = Reading(KIND, save_cursor_state(state, rows))
    assert (reading.events, reading.skipped) == ([], {"injected text": 1, "subagent session": 1})


@pytest.mark.parametrize(
    ("uri", "folder", "file"),
    [
        ("file:///code/my%20kiln", "/code/my kiln", "/code/my kiln/a.py"),
        ("file:///c%3A/code/kiln", "c:\\code\\kiln", "c:\\code\\kiln\\a.py"),
    ],
)
def test_the_project_is_the_workspace_that_lists_the_chat(tmp_path, state, uri, folder, file):
    tool = {"name": "read_file", "status": "completed", "rawArgs": '{"target_file": "a.py"}'}
    save_cursor_state(state, cursor_composer("c", {"type": 2, "toolFormerData": tool}, ANSWER))
    workspace = save(tmp_path / "User/workspaceStorage/1/workspace.json", json.dumps({"folder": uri}))
    listing = {"composer.composerData": {"allComposers": [{"composerId": "c"}]}}
    save_cursor_state(workspace.with_name("state.vscdb"), listing, "ItemTable")
    [reply] = Reading(KIND, tmp_path).events
    assert (reply.cwd, reply.turn.files[0].path) == (folder, file)


def test_another_editors_database_is_not_detected(state):
    assert not KIND.detect(save_cursor_state(state, {"colorTheme": "dark"}, "ItemTable"))
    assert KIND.detect(save_cursor_state(state, cursor_composer("c", ASK)))


def test_a_transcript_gives_only_the_queries_that_were_typed(tmp_path):
    stamped = "<timestamp>Sunday, Aug 2, 2026, 3:51 AM (UTC-7)</timestamp>\n<user_query>Use tabs</user_query>"
    lines = [
        cursor_line("user", stamped),
        cursor_line("assistant", "[REDACTED]", ("Read", {"path": "/code/my.kiln/src/a.py"})),
        cursor_line("assistant", "Will do.\n\n[REDACTED]"),
        query("Briefly inform the user about the task result"),
        query("Tabs plan\n\nImplement the plan as specified, it is attached."),
        {"type": "turn_ended"},
    ]
    save(tmp_path / TRANSCRIPTS / "c/c.jsonl", as_lines(lines))
    save(tmp_path / TRANSCRIPTS / "c/subagents/d.jsonl", as_lines([query("Search the code")]))
    prompt, reply = Reading(KIND, tmp_path).events
    assert (prompt.text, prompt.ts.isoformat()) == ("Use tabs", "2026-08-02T03:51:00-07:00")
    assert (reply.text, reply.cwd) == ("Will do.", "/code/my.kiln")


def test_a_chat_has_the_same_identities_in_every_store(tmp_path, state):
    text = "user:\n<user_query>\nUse tabs\n</user_query>\n\n"
    text += "assistant:\n[Thinking] Hm.\n\nWill do.\n[Tool call] Read\n  path: a\n"
    stores = [
        save_cursor_state(state, cursor_composer("c", ASK, ANSWER)),
        save(
            tmp_path / TRANSCRIPTS / "c.jsonl",
            as_lines([query("Use tabs"), cursor_line("assistant", "Will do.")]),
        ),
        save(tmp_path / TRANSCRIPTS / "c.txt", text),
    ]
    database, lines, plain = (Reading(KIND, store).ids for store in stores)
    assert database == lines == plain != []
    assert all(map(KIND.detect, stores))
