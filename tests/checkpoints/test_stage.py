from datetime import date

from memory_assets.checkpoints.stage import build_checkpoints
from tests.checkpoints.transcripts import ClaudeSession
from tests.llm_server import Fault, LlmServer

TASK = "Please fix the retry logic in the gauge client"


def rows(home):
    home.run_stages("checkpoints")
    return home.memory.sql("select * from checkpoints order by session_id, turn")


def derived_again(home):
    with home.store.write() as db:
        db.execute("delete from checkpoints")
    for day in home.column("select distinct day from event_log order by day"):
        build_checkpoints(home.store, [day])
    return rows(home)


def test_a_turn_is_one_row_with_the_goal_and_the_files_so_far(home):
    session = ClaudeSession(home, "s", home.folder).owner(TASK).reply("Looking.").read("a.py", "one\n").reply("Found.")
    session.owner("go on").read("a.py").edit("b.py", "two\n").reply(tokens=50_000)
    session.owner("Now describe the backoff in the manual").edit("a.py").reply()

    found = rows(home)

    assert [(r["turn"], r["goal"], r["is_last"], r["context_tokens"], r["branch"]) for r in found] == [
        (1, TASK, False, 20_000, "main"),
        (2, TASK, False, 50_000, "main"),
        (3, "Now describe the backoff in the manual", True, 20_000, "main"),
    ]
    one, two = "5626abf0f72e58d7a153368ba57db4c673c0e171", "f719efd430d52bcfc8566a43b2eb655688d38871"
    assert [[(f["path"][-4:], f["action"], f["blob"]) for f in r["files"]] for r in found] == [
        [("a.py", "read", one)],
        [("a.py", "read", one), ("b.py", "edited", two)],
        [("a.py", "edited", None), ("b.py", "edited", two)],
    ]


def test_the_next_message_judges_a_turn(home):
    verdicts = {
        "Perfect, now the docs": "thanks",
        "that works now.": "thanks",
        "Thanks, but it still fails": "correction",
        "No, use the other client": "correction",
        "that’s not what I meant": "correction",
        "no need for a changelog, push it": "continued",
        "check whether it works on Windows": "continued",
    }
    session = ClaudeSession(home, "s", home.folder).owner(TASK).reply()
    for message in verdicts:
        session.owner(message).reply()
    session.owner("[Request interrupted by user]").owner("thanks").reply()

    assert [row["feedback"] for row in rows(home)] == [*verdicts.values(), "interrupted", "none"]


def test_later_days_update_earlier_rows_as_one_sync_would_have_made_them(home):
    session = ClaudeSession(home, "s", home.folder, "2026-03-10T23:50:00Z").owner(TASK).read("a.py").reply("Looking.")
    assert [(r["day"], r["feedback"]) for r in rows(home)] == [(date(2026, 3, 10), "none")]

    session.at("2026-03-11T00:10:00Z").reply("Fixed.")
    assert [(r["day"], len(r["files"])) for r in rows(home)] == [(date(2026, 3, 11), 1)]

    session.at("2026-03-20T10:00:00Z").owner("thank you")
    found = rows(home)
    assert [(r["day"], r["feedback"]) for r in found] == [(date(2026, 3, 11), "thanks")]
    assert derived_again(home) == found


def test_a_checkpoint_keeps_the_hundred_latest_files(home):
    session = ClaudeSession(home, "s", home.folder).owner(TASK).read("a-first.py").reply()
    session.owner("more")
    for number in range(100):
        session.read(f"{number}.py")
    session.reply()

    paths = [file["path"] for file in rows(home)[-1]["files"]]
    assert len(paths) == 100
    assert not any("first" in path for path in paths)


def test_an_llm_summarises_and_judges_once_and_its_answers_outlast_it(home):
    ClaudeSession(home, "s", home.folder).owner(TASK).reply().owner("Das ist leider falsch").reply()

    def answer(request):
        return {"feedback": "correction"} if "next_message" in request.user else {"summary": "Adds jitter."}

    with LlmServer(answer) as server:
        server.configure(home.path)
        found = rows(home)
        assert [(r["summary"], r["feedback"]) for r in found] == [
            ("Adds jitter.", "correction"),
            ("Adds jitter.", "none"),
        ]
        assert derived_again(home) == found
        assert len(server.requests) == 3
    home.configure("")

    assert derived_again(home) == found
    assert [checkpoint.summary for checkpoint in home.memory.checkpoints("jitter")] == ["Adds jitter."]


def test_a_model_that_does_not_answer_is_not_asked_about_every_checkpoint(home, monkeypatch):
    monkeypatch.setattr("memory_assets.checkpoints.enrichment.PATIENCE_SECONDS", 0)
    for name in "abc":
        ClaudeSession(home, name, home.folder).owner(TASK).reply()
    with LlmServer(Fault(500)) as server:
        server.configure(home.path, concurrency=1)
        assert (len(rows(home)), len(server.requests)) == (3, 1)


def test_a_failing_llm_leaves_the_rules_in_force(home):
    ClaudeSession(home, "s", home.folder).owner(TASK).reply().owner("thanks")
    with LlmServer(Fault(500)) as server:
        server.configure(home.path)
        assert [(r["summary"], r["feedback"]) for r in rows(home)] == [(None, "thanks")]
        assert server.requests
