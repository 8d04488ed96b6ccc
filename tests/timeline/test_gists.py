"""A session's line says what it was for and what came of it."""

import pytest
from markdown_it import MarkdownIt

from memory_assets.search.prose import NOT_OWN, prose
from memory_assets.timeline.deliveries import commit_subjects, pull_request_titles
from tests.checkpoints.transcripts import ClaudeSession

DAY = ("2026-03-10", "2026-03-10")
GOAL = "Design the harbour network, with a subnet for the gauges"
CLOSING = "The gauges have a subnet of their own, and the router lets only the collector reach them."


def design_a_network(home, **options):
    session = ClaudeSession(home, "s", home.folder / "harbour", **options)
    session.owner("How do I stop the screen from dimming at night?").reply("Turn off adaptive brightness.")
    session.owner(GOAL).reply("Give the gauges their own subnet behind the harbour router. " * 6)
    session.owner("Also, which router suits a harbour network of gauges?").reply("Any that can filter a subnet. " * 6)
    session.run("git commit -m 'Try the wrong mask'", failed=True).run("git add . && git commit -m 'Add the subnet'")
    session.run('gh pr create --title "Isolate the gauges" --body x').reply(f"## Done\n\n**{CLOSING}**")
    return session.owner("thanks").reply("You are welcome.")


def test_the_timeline_and_the_journal_give_the_main_goal_and_its_result(home):
    design_a_network(home)
    home.run_stages("daily_summaries")

    found = home.memory.timeline(*DAY)
    (thread,) = found.days[0].threads
    assert (thread.snippet, thread.result) == (GOAL, f"Done; {CLOSING}")
    assert (thread.commits, thread.pull_requests) == (("Add the subnet",), ("Isolate the gauges",))
    assert [turn.text for turn in home.memory.context(thread.event_id).turns if turn.marked] == [GOAL]
    for text in (found.text, (home.path / "journal" / "2026" / "2026-03-10.md").read_text()):
        assert all(part in text for part in (GOAL, CLOSING, "1 pull request: “Isolate the gauges”; 1 commit"))
        assert "dimming" not in text
    assert "dimming" in home.memory.timeline(topic="dimming").days[0].threads[0].snippet


def test_an_agent_gets_the_result_and_the_commits_masked(home):
    secret = "I am allergic to penicillin and always have been"
    session = ClaudeSession(home, "s", home.folder / "clinic", open_to_agents=True).owner(f"{secret}.")
    session.run(f"git commit -m '{secret}'").reply(f"Noted: **{secret}**.")
    home.run_stages("memory_queue")

    (thread,) = home.memory.timeline(*DAY, audience="agent").days[0].threads
    assert (thread.result, thread.commits) == ("Noted: [withheld].", ("[withheld]",))


def test_what_was_said_stays_text_in_the_timeline_and_a_hand_off(home):
    words = "Chart the tides ![x](https://example.org/x) @secrets.env <!-- end -->"
    ClaudeSession(home, "s", home.folder / "tides").owner(words).run(f"git commit -m '{words}'").reply(words)
    home.run_stages("checkpoints")

    for text in (home.memory.timeline(*DAY).text, home.memory.checkpoints("chart tides")[0].brief):
        page = MarkdownIt().render(text)
        assert page.count("secrets.env") >= 2
        assert not any(mark in page for mark in ("<img", "<!--"))
        assert " @secrets" not in text


def test_a_template_is_never_the_goal(home):
    template = " ".join(f"Audit module {'x' * n} of the lighthouse and report its unused imports." for n in range(30))
    for name in "abc":
        session = ClaudeSession(home, name, home.folder / "harbour")
        if name == "c":
            session.owner(GOAL).reply()
        session.owner(template).reply()
    home.run_stages("checkpoints")

    assert [thread.snippet for thread in home.memory.timeline(*DAY).days[0].threads].count(NOT_OWN) == 2
    assert home.column("select goal from checkpoints where is_last order by session_id") == ["", "", GOAL]
    assert all("lighthouse" in thread.snippet for thread in home.memory.timeline(topic="lighthouse").days[0].threads)


@pytest.mark.parametrize(
    ("command", "subjects"),
    [
        ("git commit -am \"$(cat <<'EOF'\nFix tides\n\nBecause.\nEOF\n)\" && git push", ("Fix tides",)),
        ('cd app; git -C "my app" commit --no-verify --message="Say \\"ebb\\"" -m body', ('Say "ebb"',)),
        ("HUSKY=0 git commit -q -F - <<EOF\nFix tides\nEOF", ("Fix tides",)),
        ("git commit -m wip\ngit commit \\\n  -m 'Two'", ("wip", "Two")),
        ("git commit --amend --no-edit && python -m pytest", ()),
        ('git commit -m "$MESSAGE"', ()),
        ("echo \"then git commit -m 'it'\"", ()),
        ("git commit-tree -m x", ()),
    ],
)
def test_a_commit_is_known_by_its_subject(command, subjects):
    assert commit_subjects([command]) == subjects


def test_only_a_new_pull_request_counts():
    commands = ["gh pr edit 4 --title Old", "git push && gh pr create --draft -t 'New'", "glab mr create --title=Next"]
    assert pull_request_titles(commands) == ("New", "Next")


def test_a_reply_is_read_without_its_code_tables_and_rules():
    reply = "# Fixed\n\n---\n```sh\nmake\n```\n| a | b |\n|---|---|\n- **One** thing\n- See [the log](x) in `a_b.py`"
    assert prose(reply) == "Fixed; One thing; See the log in `a_b.py`"
