"""Skills that the owner keeps running, from Claude Code transcripts."""

from memory_assets import QueueFilter
from memory_assets.lessons.habits.skills import Run, skill_habits
from tests.sources.agents.invented import as_lines, claude_reply, claude_user, save, text_block


def slash(name, words=""):
    return (
        f"<command-message>{name}</command-message>\n<command-name>/{name}</command-name>\n"
        f"<command-args>{words}</command-args>"
    )


def runs(skill, sessions, words=""):
    return [
        Run(skill, f"s{n}", "kiln", f"{skill}{n}", words or f"kiln {n}", opens=False, closes=False)
        for n in range(sessions)
    ]


def test_skills_give_cards_by_their_place_in_a_session_and_quote_only_the_owner(home):
    for n in range(16):
        records = [
            claude_user(f"{n}a", "<command-name>/model</command-name><command-message>model</command-message>"),
            claude_user(f"{n}b", slash("triage", f"KILN-{n}")),
            claude_reply(f"{n}c", text_block("It is a sensor fault.")),
            claude_user(f"{n}p", "run /wrap-up"),
            claude_user(f"{n}s", slash("tidy")),
            claude_reply(f"{n}t", text_block("Tidying up.")),
            claude_user(f"{n}d", slash("wrap-up", f"notes for KILN-{n}")),
            claude_reply(f"{n}e", text_block("Writing the notes.")),
        ]
        save(home.folder / "claude" / f"s{n}.jsonl", as_lines(each | {"sessionId": f"s{n}"} for each in records))
    home.memory.add("claude-code", home.folder / "claude")
    home.run_stages("memory_queue")

    last, first = sorted(home.memory.queue(QueueFilter(offered=True)), key=lambda card: card.text)

    assert (first.text, first.sessions) == ("My workflow often starts with the `/triage` skill.", 16)
    assert (last.text, last.sessions) == ("I often finish my work with the `/wrap-up` skill.", 16)
    assert last.source_context.startswith("/wrap-up notes for KILN-")
    assert home.column("select count(*) from events where role = 'owner'") == [48]
    home.memory.approve(last.id)
    home.run_stages("memory_files")
    assert "/wrap-up" in home.published()


def test_the_usual_skills_share_a_card_with_the_word_that_they_are_given():
    [lesson] = skill_habits([*runs("/deploy", 12, "staging"), *runs("/glaze", 9), *runs("/rare", 3)], named="")
    assert lesson.text == "I regularly use the `/deploy staging` or `/glaze` skill."


def test_a_skill_that_is_seldom_run_or_has_a_better_card_gets_none():
    assert not list(skill_habits(runs("/glaze", 2), named=""))
    assert not list(skill_habits(runs("/glaze", 9), named="run /glaze before each firing"))
    assert list(skill_habits(runs("/glaze", 9), named="run /glaze-check before each firing"))
