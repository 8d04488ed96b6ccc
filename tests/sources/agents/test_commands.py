"""The shell commands that agents ran, and what came of each."""

import json

import pytest

from memory_assets.sources import claude_code, codex, cursor
from memory_assets.sources.reading.shell_output import ERROR_CHARACTERS, error_excerpt, shows_failure
from tests.sources.agents.invented import (
    Reading,
    as_lines,
    claude_tool,
    claude_user,
    codex_event,
    codex_header,
    codex_record,
    cursor_composer,
    cursor_line,
    save,
    save_cursor_state,
)

NOISE = "".join(f"compiled module_{chr(97 + n % 26)}{chr(97 + n // 26)} in {n} ms\n" for n in range(600))


def ran(tmp_path, kind, *records):
    return Reading(kind.KIND, save(tmp_path / "s1.jsonl", as_lines(records))).commands


def ends(commands):
    return [(command.command, command.outcome, command.exit_code, command.error) for command in commands]


@pytest.mark.parametrize(
    ("result", "outcome", "code", "error"),
    [
        ({"content": "3 pots fired"}, "succeeded", 0, None),
        ({"content": "Exit code 2\n\x1b[31mno kiln\x1b[0m", "is_error": True}, "failed", 2, "no kiln"),
        ({"content": [{"type": "text", "text": "no kiln"}], "is_error": True}, "failed", None, "no kiln"),
        ({"content": "Error: unknown flag: --hot"}, "masked", 0, "Error: unknown flag: --hot"),
        (
            {"content": "PreToolUse:Bash hook error: no", "is_error": True},
            "blocked",
            None,
            "PreToolUse:Bash hook error: no",
        ),
        ({"content": "The user doesn't want to proceed with this tool use.", "is_error": True}, "stopped", None, None),
        (
            {"content": "Exit code 137\n[Request interrupted by user for tool use]", "is_error": True},
            "stopped",
            None,
            None,
        ),
        (
            {"content": "<tool_use_error>Sibling tool call errored</tool_use_error>", "is_error": True},
            "stopped",
            None,
            None,
        ),
        ({"content": "Command running in background with ID: b1"}, "unknown", None, None),
    ],
)
def test_claude_code_tells_what_came_of_a_command(tmp_path, result, outcome, code, error):
    records = claude_tool("t1", "Bash", {"command": "fire --hot | tail"}, **result)
    (command,) = ran(tmp_path, claude_code, claude_user("u1", "fire it"), *records)
    assert ends([command]) == [("fire --hot | tail", outcome, code, error)]
    assert (command.thread_id, command.cwd, command.line, command.position) == ("s1", "/code/kiln", 2, 1)


def test_a_subagent_gives_its_commands_to_the_session_but_no_words(tmp_path):
    records = [claude_user("u1", "Search the code"), *claude_tool("t1", "Bash", {"command": "rg cone"})]
    path = save(tmp_path / "s1/subagents/agent-a1.jsonl", as_lines(r | {"isSidechain": True} for r in records))
    reading = Reading(claude_code.KIND, path)
    assert [(command.command, command.thread_id) for command in reading.commands] == [("rg cone", "s1")]
    assert not reading.events


def call(name, tool, **arguments):
    return codex_record("response_item", type="function_call", call_id=name, name=tool, arguments=json.dumps(arguments))


def output(name, text):
    return codex_record("response_item", type="function_call_output", call_id=name, output=text)


def test_codex_commands_in_each_of_its_forms(tmp_path):
    script = "const r = await tools.exec_command({cmd: 'make glaze', workdir: \"web\"}); text(r.output)"
    ended = {"type": "CommandExecution", "id": "x9", "command": ["/bin/zsh", "-lc", "make glaze"], "exit_code": 2}
    uri = {"type": "CommandExecution", "id": "x10", "command": ["ls", "a b"], "cwd": "file:///code/my%20kiln"}
    commands = ran(
        tmp_path,
        codex,
        codex_header(),
        call("a", "shell", command=["bash", "-lc", "fire --hot"], workdir="/code/kiln/api"),
        output("a", json.dumps({"output": "too hot\n", "metadata": {"exit_code": 3}})),
        call("b", "exec_command", cmd="make test"),
        output("b", "Wall time: 1 seconds\nProcess running with session ID 7\nOutput:\nstarting\n"),
        call("c", "write_stdin", session_id=7, chars=""),
        output("c", "Wall time: 1 seconds\nProcess exited with code 1\nOutput:\n2 cracked\n"),
        call("d", "shell_command", command="rm pots"),
        output("d", "exec command rejected by user"),
        call("e", "shell_command", command="cat log"),
        output("e", "Exit code: 0\nOutput:\nExit code: 1\nrejected by user"),
        codex_record("response_item", type="custom_tool_call", call_id="f", name="exec", input=script),
        codex_event("item_completed", item=ended | {"status": "failed", "aggregated_output": "no rule"}),
        output("f", [{"type": "input_text", "text": "Script completed\nWall time 1 seconds\nOutput:\nno rule"}]),
        codex_event("item_completed", item=uri | {"exit_code": 0}),
        codex_event("exec_command_end", call_id="g", command=["ls"], exit_code=0, source="user_shell"),
    )
    assert ends(commands) == [
        ("fire --hot", "failed", 3, "too hot"),
        ("make test", "failed", 1, "starting\n2 cracked"),
        ("rm pots", "stopped", None, None),
        ("cat log", "succeeded", 0, None),
        ("make glaze", "failed", 2, "no rule"),
        ("ls 'a b'", "succeeded", 0, None),
    ]
    assert [commands[n].cwd for n in (0, 1, 4, 5)] == [
        "/code/kiln/api",
        "/code/kiln",
        "/code/kiln/web",
        "/code/my kiln",
    ]


def test_cursor_names_a_command_alike_in_both_its_stores(tmp_path):
    def bubble(command, result, **fields):
        tool = {"name": "run_terminal_cmd", "status": "completed", "rawArgs": json.dumps({"command": command})}
        return {"type": 2, "toolFormerData": tool | {"result": json.dumps(result)} | fields}

    bubbles = bubble("make", {"output": "no rule", "exitCode": 2}), bubble("rm pots", {}, userDecision="rejected")
    stored = Reading(cursor.KIND, save_cursor_state(tmp_path / "state.vscdb", cursor_composer("s1", *bubbles))).commands
    assert ends(stored) == [("make", "failed", 2, "no rule"), ("rm pots", "stopped", None, None)]
    (written,) = ran(tmp_path, cursor, cursor_line("assistant", "Building.", ("Shell", {"command": "make"})))
    assert (written.external_id, written.outcome) == (stored[0].external_id, "unknown")


def test_an_excerpt_finds_the_cause_deep_in_a_long_output():
    flood = "".join(f"error: pot {n} cracked\n" for n in range(500))
    excerpt = error_excerpt(f"{NOISE}{flood}sh: glaze: command not found\nInstall it first.\n{NOISE}gave up")
    assert "sh: glaze: command not found\nInstall it first." in excerpt
    assert excerpt.endswith("gave up")
    assert len(excerpt) <= ERROR_CHARACTERS


def test_an_excerpt_is_not_cut_out_of_the_middle_of_a_secret():
    body = "".join(f"{chr(97 + n % 26) * 20}Zm9vYmFy{'Q' * 30}\n" for n in range(80))
    key = f"-----BEGIN PRIVATE KEY-----\n{body}-----END PRIVATE KEY-----"
    assert "Zm9vYmFy" not in error_excerpt(f"{NOISE}{key}\nerror: bad key")


@pytest.mark.parametrize(
    ("command", "printed", "expected"),
    [
        ("make test 2>&1 | tail", "make: *** No rule to make target 'test'.", True),
        ("grep -r cone --include=*.py . | head", "zsh: no matches found: --include=*.py", True),
        ("ls kiln; ls pots", "ls: kiln: No such file or directory\nbowl", True),
        ("pnpm glaze | tail", 'Missing script: "glaze"', True),
        ("cat build.log | tail", "error: linker failed\nFAILED", False),
        ("git log --oneline | head", "fatal: is now a warning", False),
        ("make && grep -rn found src | head", "src/a.py:3: raise OSError('command not found')", False),
        ("make test | tail", "0 errors, 0 failed", False),
    ],
)
def test_a_failure_behind_a_pipe_is_told_from_an_error_that_is_only_printed(command, printed, expected):
    assert shows_failure(command, printed) is expected
