import subprocess

import pytest

from memory_assets.sources.claude_code import KIND
from tests.sources.agents.invented import (
    Reading,
    as_lines,
    claude_reply,
    claude_tool,
    claude_user,
    save,
    text_block,
)

REFUSAL = "The user doesn't want to proceed with this tool use. To tell you how to proceed, the user said:\n"


@pytest.fixture
def read(tmp_path):
    return lambda *records: Reading(KIND, save(tmp_path / "s1.jsonl", as_lines(records)))


def queued(prompt, mode):
    attachment = {"type": "queued_command", "prompt": prompt, "commandMode": mode}
    return claude_user("q", "", type="attachment", attachment=attachment, message=None)


def git_blob(content):
    result = subprocess.run(["git", "hash-object", "--stdin"], input=content.encode(), capture_output=True)
    return result.stdout.decode().strip()


def test_a_fork_repeats_the_identities_of_its_parent(read):
    history = [claude_user("u1", "Use tabs."), claude_reply("a1", text_block("Will do."))]
    parent = read(*history)
    fork = read(*(record | {"sessionId": "s2"} for record in history * 2), claude_user("u2", "Use tabs."))
    assert fork.ids == [*parent.ids, "u2"]
    assert fork.replies[0].text == "Will do."


@pytest.mark.parametrize(
    "record",
    [
        claude_user("u", "Always use tabs", isMeta=True),
        claude_user("u", "Always use tabs", isSidechain=True),
        claude_user("u", "Always use tabs", isCompactSummary=True),
        claude_user("u", "Always use tabs", promptSource="sdk"),
        claude_user("u", "Always use tabs", origin={"kind": "task-notification"}),
        claude_user("u", "Implement the following plan:\nAlways use tabs"),
        claude_user("u", "<bash-input>ls</bash-input>"),
        claude_user("u", "<brand-new-wrapper>Always use tabs</brand-new-wrapper>"),
        claude_user("u", "<command-name>/clear</command-name><command-args></command-args>"),
        claude_user("u", [{"type": "tool_result", "content": REFUSAL + "Always use tabs"}]),
        claude_user("u", [{"type": "tool_result", "is_error": True, "content": "cat: " + REFUSAL + "tabs"}]),
        claude_user("u", [{"type": "tool_result", "is_error": True, "content": REFUSAL + "The user wants to clarify"}]),
        queued("<task-notification>Always use tabs</task-notification>", "task-notification"),
        queued("<task-notification>Always use tabs</task-notification>", "prompt"),
        {"type": "last-prompt", "lastPrompt": "Always use tabs"},
    ],
)
def test_what_the_tool_wrote_is_counted_and_not_stored(read, record):
    reading = read(record)
    assert (reading.events, sum(reading.skipped.values())) == ([], 1)


@pytest.mark.parametrize(
    ("record", "extra"),
    [
        (claude_user("u", "<system-reminder>Be brief.</system-reminder>\nUse tabs"), None),
        (
            claude_user("u", [text_block("<ide_opened_file>a.py</ide_opened_file>"), text_block("Use tabs")]),
            None,
        ),
        (claude_user("u", "<user-memory-input>Use tabs</user-memory-input>"), None),
        (queued([text_block("Use tabs")], "prompt"), None),
        (
            claude_user("u", "<command-name>/x</command-name><command-args>Use tabs</command-args>"),
            "command-args",
        ),
        (
            claude_user("u", [{"type": "tool_result", "is_error": True, "content": REFUSAL + "Use tabs"}]),
            "rejection",
        ),
    ],
)
def test_typed_words_are_found_wherever_they_are(read, record, extra):
    [event] = read(record).prompts
    assert (event.text, event.meta.get("extra")) == ("Use tabs", extra)


def test_pasted_html_is_kept(read):
    assert read(claude_user("u", "<div>Hello</div>")).typed == ["<div>Hello</div>"]


def test_only_the_prompt_of_a_one_prompt_session_is_marked(read):
    assert read(claude_user("u1", "Go")).prompts[0].meta == {"one_prompt": True}
    assert [event.meta for event in read(claude_user("u1", "Go"), claude_user("u2", "Go")).prompts] == [
        {},
        {},
    ]


def test_a_reply_in_several_records_is_one_event_with_its_usage_counted_once(read):
    usage = {"input_tokens": 5, "cache_read_input_tokens": 100, "cache_creation_input_tokens": 20}
    [reply] = read(
        claude_reply("a1", text_block("One."), identity="m", usage=usage | {"output_tokens": 1}),
        claude_reply("a2", text_block("Two."), identity="m", usage=usage | {"output_tokens": 9}),
        claude_reply("a3", text_block("API error"), model="<synthetic>"),
    ).events
    assert (reply.text, reply.cwd, reply.line) == ("One.\n\nTwo.", "/code/kiln", 1)
    assert (reply.turn.context_tokens, reply.turn.model, reply.turn.branch) == (134, "sonnet", "main")


def test_files_go_to_the_next_reply_with_the_blob_that_git_would_give(read):
    whole = {"file": {"content": "é = 1\n", "numLines": 2, "totalLines": 2}}
    first, last = read(
        *claude_tool("t1", "Read", {"file_path": "/code/kiln/a.py"}, whole),
        *claude_tool("t2", "Read", {"file_path": "b.py"}, {"file": {"content": "x", "numLines": 1, "totalLines": 9}}),
        claude_reply("a1", text_block("Read them.")),
        *claude_tool("t3", "Edit", {"file_path": "/code/kiln/a.py", "old_string": "1", "new_string": "2"}),
        *claude_tool("t4", "Write", {"file_path": "/etc/denied", "content": "x"}, is_error=True),
        claude_reply("a2", text_block("Edited.")),
        *claude_tool("t5", "Write", {"file_path": "C:\\code\\c.py", "content": "new\n"}),
    ).replies
    assert [(use.path, use.action, use.blob) for use in first.turn.files + last.turn.files] == [
        ("/code/kiln/a.py", "read", git_blob("é = 1\n")),
        ("/code/kiln/b.py", "read", None),
        ("/code/kiln/a.py", "edited", git_blob("é = 2\n")),
        ("C:\\code\\c.py", "edited", git_blob("new\n")),
    ]
    assert len(first.turn.files) == 2


def test_an_interruption_marks_only_the_reply_that_it_cut_short(read):
    stop = "[Request interrupted by user]"
    reading = read(
        *(claude_reply("a1", text_block("Finished.")), claude_user("u1", "Next"), claude_user("i1", stop)),
        *(claude_reply("a2", text_block("Deleting all.")), claude_user("i2", stop)),
    )
    assert [reply.turn.interrupted for reply in reading.replies] == [False, True]


def test_a_file_of_unknown_records_yields_nothing_so_that_it_is_reported(read):
    reading = read({"type": "turn-v9", "words": "Use tabs"})
    assert (reading.events, reading.skipped) == ([], {})


@pytest.mark.parametrize("root", ["", "projects", "projects/-kiln", "projects/-kiln/s1.jsonl"])
def test_any_level_of_the_folder_can_be_the_root(tmp_path, root):
    save(tmp_path / "projects/-kiln/s1.jsonl", as_lines([claude_user("u1", "Hello")]))
    for other in (
        "plugins/x.jsonl",
        "projects/-kiln/s1/subagents/agent-1.jsonl",
        "projects/-kiln/memory/m.jsonl",
    ):
        save(tmp_path / other, as_lines([claude_user("u2", "Not the owner")]))
    assert KIND.detect(tmp_path / root)
    assert Reading(KIND, tmp_path / root).typed == ["Hello"]


def test_discovery_follows_the_configured_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(tmp_path))
    assert list(KIND.discover()) == []
    (tmp_path / "projects").mkdir()
    assert list(KIND.discover()) == [tmp_path]


def test_types_may_be_in_any_letter_case(tmp_path):
    record = claude_user("u1", [{"type": "TEXT", "text": "Hello"}], type="User")
    assert Reading(KIND, save(tmp_path / "s1.jsonl", as_lines([record]))).typed == ["Hello"]
