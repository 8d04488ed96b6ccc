"""Long text that recurs word for word across sessions."""

from tests.sources.agents.invented import as_lines, claude_reply, claude_user, save, text_block

PREAMBLE = (
    "This workspace was opened by the launcher on port {}. Never commit directly to the main branch.\n"
    "Keep every file that you make under the project's own folder. Tell the person at the keyboard what you did "
    "and why, in a few short sentences."
)
REQUESTS = ("Sort the glaze table by cone", "Find out why the kiln log is empty", "Commit and push this")
AGAIN = (
    "Go through the open issues and fix them one by one, with one commit for each. Before you commit, review the "
    "change for anything that it might break. Then open a pull request and tell me where it is."
)


def start(home, number, text):
    records = [claude_user(f"u{number}", text), claude_reply(f"a{number}", text_block("All done."))]
    save(home.folder / "claude" / f"s{number}.jsonl", as_lines(r | {"sessionId": f"s{number}"} for r in records))
    home.memory.add("claude-code", home.folder / "claude")


def requests(home):
    home.run_stages("raw_events")
    return home.column("select own_text from events where role = 'owner' order by thread_id")


def test_a_preamble_stops_being_the_owners_once_it_has_come_in_three_sessions(home):
    for number, request in enumerate(REQUESTS):
        assert bool(home.pending()) == bool(number)
        start(home, number, f"{PREAMBLE.format(8000 + number)}\n\n{request}")
        home.run_stages()
    assert requests(home) == list(REQUESTS)
    assert home.pending() == []
    shown = home.cli("timeline", "--since", "2025-03-14", "--until", "2025-03-14").out
    journal = "".join(page.read_text() for page in (home.path / "journal").rglob("*.md"))
    brief = home.memory.checkpoints("kiln log")[0].brief
    for text in (shown, journal, brief):
        assert REQUESTS[1] in text
        assert "launcher" not in text


def test_a_short_request_behind_a_preamble_stays_however_often_it_comes(home):
    for number in range(3):
        start(home, number, f"{PREAMBLE.format(1)}\n\n{REQUESTS[2]}")
    assert requests(home) == [REQUESTS[2]] * 3


def test_a_request_that_is_sent_again_is_the_owners_unless_it_is_as_long_as_a_scripts(home):
    for number in range(3):
        start(home, number, f"{AGAIN} Thanks a lot.")
        start(home, number + 3, " ".join(f"In step {word}, check that nothing is amiss." for word in "abcdefghijkl"))
    assert requests(home) == [f"{AGAIN} Thanks a lot."] * 3 + [""] * 3
