"""Each real agent is connected, works through one scripted session, is forked and is disconnected, in this order."""

import re
import shlex
import subprocess
import time
from types import SimpleNamespace

import pytest

from tests.clients.programs import PROGRAMS
from tests.homes import ScratchHome

PROMPT = "How hot is the bisque firing?"
FAILING = "git log --frobnicate"
PITFALL = f"`{FAILING}` fails with `unrecognized argument: --frobnicate`. `git log --oneline` worked."
WITH_HOOKS = ("claude-code", "codex")


@pytest.fixture(scope="module", params=PROGRAMS, ids=lambda program: program.name)
def session(request, server, tmp_path_factory):
    home = ScratchHome(tmp_path_factory.mktemp(request.param.name))
    user, project = home.folder / "user", home.folder / "kiln"
    user.mkdir()
    subprocess.run(["git", "init", "--quiet", project], check=True)
    author = ["-c", "user.name=Ines", "-c", "user.email=ines@example.org"]
    subprocess.run(["git", *author, "commit", "--quiet", "--allow-empty", "--message=Start"], cwd=project, check=True)
    (home.folder / "diary.md").write_text("The diary's first line.")
    agent = request.param(user, project, server)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HOME", str(user))
        _fill(home)
        home.memory.connect(agent.name, allow_tools=True)
        steps = (agent.recall("cobalt"), agent.shell(FAILING), agent.shell(f"{FAILING} 2>&1 | tail -1"))
        turns = agent.ask(PROMPT, *steps, agent.write("glaze.txt", "celadon"), "About a thousand degrees.")
        if agent.name in WITH_HOOKS:
            _wait_for_sync(home)
        yield SimpleNamespace(home=home, agent=agent, turns=turns, screen=agent.screen)


def _fill(home):
    """The instructions fill the user's MEMORY.md, so the facts and the pitfall are only in topic files."""
    home.configure("[synthesis]\nmax_file_bytes = 1000")
    remember = home.memory.remember
    remember(f"Write British English, unlike @{home.folder}/diary.md does.", type="self_correction")
    for tool in ("sponge", "rib", "wire", "needle", "brush", "bucket", "apron", "ladle"):
        remember(f"Wash the {tool} and put the {tool} back on its shelf.", type="self_preference")
    remember("The bisque firing goes to cone four.")
    remember("Cobalt comes from the shop in Leek.")
    remember(PITFALL)
    remember("Glazes are tested on tiles.", scope="workspace:kiln")
    remember("The bisque firing gives me migraines.", scope="private")
    home.memory.propose("The bisque firing needs an unreviewed cobalt wash.", author="bot")
    home.run_stages(index=True)


def _wait_for_sync(home):
    """The hook's sync must be over before the next test, or the folder, goes."""
    log = home.path / "cache/session-end.log"
    deadline = time.monotonic() + 300
    while "Pending" not in log.read_text():
        assert time.monotonic() < deadline, log.read_text()
        time.sleep(0.2)
    log.write_text("")


@pytest.fixture
def hooked(session):
    if session.agent.name not in WITH_HOOKS:
        pytest.skip("this agent gets no hooks")
    return session


def test_approved_memories_are_in_the_first_request_and_nothing_else_is_in_any(session):
    assert "Write British English" in session.turns[0]
    sent = "".join(session.turns)
    assert [words for words in ("migraines", "unreviewed cobalt", "diary's first line") if words in sent] == []


def test_recall_answers_with_no_question_to_the_owner(session):
    assert "shop in Leek" not in session.turns[0] and "shop in Leek" in session.turns[1]


def test_the_start_hook_gives_the_workspaces_memory_and_tells_only_the_owner_of_cards(hooked):
    assert "tested on tiles" in hooked.turns[0]
    assert "card is waiting" not in "".join(hooked.turns)
    assert "1 card is waiting" in hooked.screen


def test_the_prompt_hook_adds_what_the_rule_file_left_out(hooked):
    assert "cone four" in hooked.turns[0]


def test_the_pitfall_follows_a_failure_also_behind_a_pipe(hooked):
    counts = [turn.count("--oneline` worked") for turn in hooked.turns]
    assert [count - counts[1] for count in counts[2:]] == [1, 2, 2]


def test_doctor_finds_no_obstacle(session):
    (finding,) = [
        finding for finding in session.home.memory.doctor() if finding.subject == f"agent {session.agent.name}"
    ]
    assert finding.ok, finding.detail


def test_its_transcript_is_found_and_read(session):
    home = session.home
    home.memory.add(session.agent.name, dict(home.memory.discover())[session.agent.name])
    home.run_stages()
    said = "select text from events where source_id is not null and channel = 'agent' and role = '{}' order by ts"
    assert home.column(said.format("owner")) == [PROMPT]
    assert "About a thousand degrees." in home.column(said.format("assistant"))
    assert home.column(f"select failed and workspace = 'kiln' from commands where command = '{FAILING}'") == [True]
    assert home.pending() == ["The bisque firing needs an unreviewed cobalt wash."]


def test_the_fork_command_carries_the_session_on(session):
    agent = session.agent
    session.home.run_stages(index=True)
    point = session.home.memory.checkpoints("bisque firing", files=["glaze.txt"])[0]
    assert "glaze.txt" in point.model_dump_json() and "deleted" not in point.reason
    _, folder, _, *command = shlex.split(point.fork_command)
    assert folder == str(agent.project)
    (turn,) = agent.carry_on(command, "thousand", "And the glaze firing?", "Hotter.")
    assert PROMPT in turn and "About a thousand degrees." in turn
    if agent.name in WITH_HOOKS:
        _wait_for_sync(session.home)


def test_disconnecting_leaves_the_agent_as_it_was(session):
    agent = session.agent
    left = [change.path for change in session.home.memory.disconnect(agent.name) if change.path.exists()]
    assert {str(path.relative_to(agent.user)) for path in left} <= set(agent.files())
    assert not any(re.search("memory.assets", path.read_text()) for path in left)
    (turn,) = agent.ask("How hot is the glaze firing?", "Hot.")
    assert [words for words in ("memory-assets", "memory_assets", "British") if words in turn] == []
