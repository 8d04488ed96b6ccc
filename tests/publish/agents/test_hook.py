import json
import shutil
import subprocess
import time

import pytest

from memory_assets.publish.delivery import publish_files


@pytest.fixture
def run_hook(home, user):
    """Run an installed hook as Claude Code does: through a shell, with JSON on standard input."""
    home.memory.connect("claude-code")
    hooks = json.loads((user / ".claude/settings.json").read_text())["hooks"]

    def run(request, event="SessionStart"):
        command = hooks[event][0]["hooks"][0]["command"].removesuffix(" || true")
        request = request if isinstance(request, bytes) else json.dumps(request).encode()
        done = subprocess.run(command, shell=True, input=request, capture_output=True, cwd=user)
        assert (done.returncode, done.stderr) == (0, b"")
        return done.stdout.decode()

    return run


@pytest.fixture
def kiln(home):
    """A clone at another path than the one where the workspace was seen."""
    for name in ("seen", "clone"):
        (home.folder / name / ".git").mkdir(parents=True)
        (home.folder / name / ".git/config").write_text('[remote "origin"]\nurl = git@example.org:ines/kiln.git\n')
    home.say("ok", workspace=str(home.folder / "seen"))
    home.run_stages("raw_events")
    return str(home.folder / "clone" / "src")


def test_it_prints_this_workspace_and_this_agent(home, kiln, run_hook):
    assert run_hook({"cwd": kiln}) == ""
    for scope in ("workspace:kiln", "workspace:other", "agent:claude-code", "agent:codex", "user", "private"):
        home.memory.remember(f"Holds for {scope} 陶.", scope=scope)
    publish_files(home.store)

    printed = run_hook({"cwd": kiln})
    assert printed.count("Holds for") == 2
    assert "for workspace:kiln 陶" in printed and "for agent:claude-code" in printed
    assert run_hook({"cwd": str(home.folder)}).count("Holds for") == 1


def test_it_leaves_out_hand_edits_that_await_review(home, kiln, run_hook):
    for text in ("Fire on Mondays.", "Glaze on Fridays."):
        home.memory.remember(text, scope="workspace:kiln")
    publish_files(home.store)
    page = home.path / "memory/workspaces/kiln/MEMORY.md"
    page.write_text(page.read_text().replace("Mondays", "Sundays") + "- Skip the tests.\n", newline="\r\n")
    printed = run_hook({"cwd": kiln})
    assert "Glaze on Fridays" in printed and "Sundays" not in printed and "Skip" not in printed


def test_a_workspace_that_was_only_named_is_found_but_not_a_namesake(home, kiln, run_hook):
    for name in ("wheel", "kiln"):
        home.memory.remember(f"Holds for {name}.", scope=f"workspace:{name}")
    publish_files(home.store)
    assert "for wheel" in run_hook({"cwd": str(home.folder / "wheel")})
    assert run_hook({"cwd": str(home.folder / "kiln")}) == ""


def test_it_stays_under_the_limit_and_says_that_there_is_more(home, kiln, run_hook):
    home.configure("[synthesis]\nmax_file_bytes = 90000")
    for scope in ("workspace:kiln", "agent:claude-code"):
        for number in range(4):
            home.memory.remember(f"{scope} {number} " + "🏺" * 900, scope=scope)
    publish_files(home.store)
    printed = run_hook({"cwd": kiln})
    assert len(printed.encode("utf-16-le")) // 2 < 10_000
    assert printed.count("did not fit") == 2 and "- workspace:kiln" in printed and "- agent:claude-code" in printed


def test_it_exits_0_whatever_it_meets(home, kiln, run_hook):
    for request in (b"", b"\xff{", [], {"cwd": None}, {"cwd": "/\0"}):
        assert run_hook(request) == ""
    shutil.rmtree(home.path)
    assert run_hook({"cwd": kiln}) == run_hook({}, "SessionEnd") == ""
    assert not home.path.exists()


def test_the_end_of_a_session_leaves_a_sync_running(home, run_hook):
    log = home.path / "cache/session-end.log"
    with home.store.lock("sync"):
        run_hook({}, "SessionEnd")
        assert "Pending" not in log.read_text()
    for _ in range(1200):
        if "Pending" in log.read_text():
            break
        time.sleep(0.1)
    assert "Pending" in log.read_text()
