import shlex
import shutil
from datetime import UTC, datetime

import pytest

from tests.checkpoints.transcripts import ClaudeSession, Repository, codex_session

TASK = "Please fix the retry logic in the gauge client"
LATER = "2026-03-15T09:00:00Z"


@pytest.fixture
def repo(tmp_path):
    repository = Repository(tmp_path / "it's a $repo")
    repository.first = repository.commit({name: f"{name}\n" for name in ("a.py", "b.py", "c.py", "-x*.py")})
    return repository


def ranked(home, query="fix the retry logic", **options):
    home.run_stages("checkpoints")
    return home.memory.checkpoints(query, **options)


def states(home):
    return {file.path: (file.state, file.basis) for file in ranked(home)[0].files}


def test_a_checkpoint_loses_rank_as_its_files_change(home, repo):
    busy = ClaudeSession(home, "busy", repo.path).owner(TASK)
    busy.read("a.py", "a.py\n").read("b.py").read("-x*.py").reply().owner("thanks")
    ClaudeSession(home, "calm", repo.path).owner(TASK).read("c.py").reply()
    seen = []

    def look():
        found = ranked(home)
        (checkpoint,) = (c for c in found if c.session_id == "busy")
        seen.append(checkpoint.score)
        return found.index(checkpoint), checkpoint.advice, checkpoint.drifted

    assert look() == (0, "fork", ())
    repo.commit({"b.py": "committed\n"}, LATER)
    assert look() == (1, "fork", ("b.py",))
    (repo.path / "a.py").write_text("not committed\n")
    assert look() == (1, "fresh", ("a.py", "b.py"))
    (repo.path / "-x*.py").unlink()
    assert look() == (1, "fresh", ("-x*.py", "a.py", "b.py"))
    assert seen == sorted(set(seen), reverse=True)
    home.configure("[checkpoints]\nstale_below = 0\n")
    assert look()[1] == "fork"


def test_a_change_before_ingestion_is_still_drift(home, repo):
    ClaudeSession(home, "s", repo.path).owner(TASK).read("a.py").read("b.py").read("new.py").reply()
    repo.commit({"a.py": "later\n", "new.py": "not in git when it was read\n"}, LATER)

    assert states(home) == {"a.py": ("changed", "git"), "b.py": ("unchanged", "git"), "new.py": ("unknown", None)}


def test_an_edit_that_the_transcript_does_not_show_is_known_only_as_far_as_git_proves(home, repo):
    ClaudeSession(home, "s", repo.path).owner(TASK).edit("a.py").edit("b.py").edit("c.py").reply()
    repo.commit({"a.py": "committed in the turn\n"}, "2026-03-10T09:05:00Z")
    repo.commit({"b.py": "the edit, or more\n", "c.py": "the edit, or more\n"}, LATER)
    (repo.path / "c.py").write_text("surely more\n")

    assert states(home) == {"a.py": ("unchanged", "git"), "b.py": ("unknown", None), "c.py": ("changed", "git")}


def test_a_file_last_written_before_the_reply_is_unchanged(home, repo):
    ClaudeSession(home, "s", repo.path, datetime.now(UTC).isoformat()).owner(TASK).edit("a.py").reply()

    assert states(home) == {"a.py": ("unchanged", "clock")}


def test_the_commit_that_codex_names_outranks_commit_dates(home, repo):
    codex_session(home, repo.path, repo.first, TASK, read="a.py")
    repo.commit({"a.py": "pulled later, dated earlier\n"}, "2026-03-05T09:00:00Z")

    (checkpoint,) = ranked(home)
    assert checkpoint.drifted == ("a.py",)
    assert shlex.split(checkpoint.fork_command)[3:] == ["codex", "fork", "0199-abc"]


def test_without_the_repository_freshness_is_unknown(home, repo):
    ClaudeSession(home, "s", repo.path).owner(TASK).read("a.py", "a.py\n").read("b.py").reply()
    shutil.rmtree(repo.path / ".git")
    assert states(home) == {"a.py": ("unchanged", "transcript"), "b.py": ("unknown", None)}

    shutil.rmtree(repo.path)
    (checkpoint,) = ranked(home)
    assert (checkpoint.freshness, checkpoint.drifted) == (None, ())
    assert "freshness unknown" in checkpoint.explanation
    assert checkpoint.fork_command == "claude --resume s --fork-session"


def test_the_fork_command_is_quoted_and_a_closing_thanks_does_not_prevent_it(home, repo):
    ClaudeSession(home, "a b;c", repo.path).owner(TASK).reply().owner("thanks").reply("You are welcome.")

    (checkpoint,) = ranked(home)
    command = ["cd", str(repo.path), "&&", "claude", "--resume", "a b;c", "--fork-session"]
    assert (checkpoint.advice, shlex.split(checkpoint.fork_command)) == ("fork", command)


def test_a_turn_that_the_session_left_behind_gets_a_brief_that_ends_there(home, repo):
    session = ClaudeSession(home, "s", repo.path).owner(TASK).edit("a.py").reply("It now backs off.")
    for number in range(5):
        session.owner(f"Translate chapter {number} of the manual into Welsh").reply("Translated.")

    (checkpoint,) = ranked(home)
    assert (checkpoint.turn, checkpoint.turns, checkpoint.advice, checkpoint.fork_command) == (1, 6, "fresh", None)
    assert all(part in checkpoint.brief for part in (TASK, "It now backs off.", "a.py (edited)"))
    assert "Welsh" not in checkpoint.brief


def test_a_brief_keeps_the_turns_that_match_with_their_replies(home, repo):
    session = ClaudeSession(home, "s", repo.path)
    for number in range(1, 15):
        if number == 5:
            session.owner(TASK).reply("It now **backs off**.")
        else:
            session.owner(f"Step {number}").reply("Stepped.")

    asked = ranked(home)[0].brief.partition("## What I asked\n")[2].partition("\n\n")[0]
    assert asked.split("\n") == [
        *("- Step 1", "- (3 more in between)", f"- {TASK}", "  > It now backs off.", "- (5 more in between)"),
        *(f"- Step {number}" for number in range(11, 15)),
    ]


def test_a_brief_outlives_the_transcript(home, repo):
    session = ClaudeSession(home, "s", repo.path).owner(TASK).reply("It now backs off.")
    ranked(home)
    session.path.unlink()

    listed = home.cli("checkpoints", "retry").out
    assert "no longer has the transcript" in listed
    assert "--resume" not in listed
    assert "It now backs off." in home.cli("checkpoints", "retry", "--brief", "1").out


def test_relevance_leads_quality_counts_and_room_only_breaks_ties(home, repo):
    ClaudeSession(home, "plain", repo.path).owner(TASK).reply()
    ClaudeSession(home, "full", repo.path).owner(TASK).reply(tokens=195_000)
    ClaudeSession(home, "wrong", repo.path).owner(TASK).reply().owner("No, that is wrong")
    ClaudeSession(home, "aside", repo.path).owner("What does this do?").reply("It retries, by some logic.")
    ClaudeSession(home, "other", repo.path).owner("Draw a logo with a prefix").reply()

    found = ranked(home)
    assert [c.session_id for c in found] == ["plain", "full", "wrong", "aside"]
    assert (found[1].advice, found[1].room) == ("fresh", 0.025)


def test_files_and_workspaces_narrow_the_search(home, repo):
    ClaudeSession(home, "one", repo.path).owner(TASK).read("net/a.py").reply()
    ClaudeSession(home, "two", home.folder / "elsewhere").owner(TASK).read("network/data.py").reply()

    for path in ("a.py", "./net", repo.path / "net" / "a.py"):
        assert [c.session_id for c in ranked(home, "", files=path)] == ["one"]
    assert [c.session_id for c in ranked(home, files=["data.py"])] == ["two", "one"]
    assert [c.session_id for c in ranked(home, workspace="elsewhere")] == ["two"]


def test_accents_identifiers_and_unspaced_scripts_match_even_at_one_timestamp(home):
    texts = {
        "cafe": "Rename the Café page",
        "retry policy": "Simplify newRetryPolicy",
        "設定ファイル": "設定ファイルを直して",
    }
    for text in texts.values():
        for role, said in (("owner", text), ("assistant", "Done.")):
            home.say(said, thread=text, role=role, ts="2026-03-10T09:00:00Z")

    assert {query: ranked(home, query)[0].goal for query in texts} == texts


def test_an_agent_gets_text_only_from_open_sources_and_masked(home, repo):
    secret = "I am allergic to penicillin and always have been"
    ClaudeSession(home, "s", repo.path).owner(f"{secret}. {TASK}").read("a.py").reply(f"Noted: {secret.lower()}!")
    home.run_stages("memory_queue")
    assert any("penicillin" in text for text in home.pending())

    (closed,) = ranked(home, audience="agent")
    assert closed.fork_command
    assert not any(word in closed.model_dump_json() for word in ("penicillin", "gauge", "a.py", "main"))

    home.memory.add("claude-code", home.folder / "claude", open_to_agents=True)
    (opened,) = ranked(home, audience="agent")
    assert opened.goal == f"[withheld]. {TASK}"
    assert "penicillin" not in opened.model_dump_json()
    assert "penicillin" in ranked(home)[0].brief


def test_a_session_that_lies_partly_in_a_closed_source_is_closed(home):
    home.say(TASK, thread="t", file="closed.jsonl")
    home.say("Done.", thread="t", role="assistant")
    home.memory.add("jsonl", home.folder / "events.jsonl", open_to_agents=True)

    assert [ranked(home, audience=audience)[0].goal for audience in ("owner", "agent")] == [TASK, None]


@pytest.mark.parametrize(
    "arguments", [[], ["?!"], ["x", "-k", "0"], ["x", "--workspace", "nowhere"], ["x", "--brief", "1"]]
)
def test_bad_arguments_are_explained(home, arguments):
    ran = home.cli("checkpoints", *arguments)
    assert (ran.code, ran.out, ran.err[:7]) == (1, "", "Error: ")


def test_the_sample_transcripts_give_the_session_that_did_the_work(home, samples):
    home.memory.add("claude-code", samples / "claude-code")
    home.memory.add("codex", samples / "codex")

    found = ranked(home, "go-git bump compilation")
    assert "compilation" in found[0].title
    assert len({(c.source, c.session_id) for c in found}) == len(found)
