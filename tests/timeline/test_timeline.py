from datetime import date, timedelta

import pytest

from memory_assets import Memory
from memory_assets.search.masks import Mask
from memory_assets.timeline import Window
from tests.web.seeding import add_cards

MARCH = ("2026-03-01", "2026-03-31")


def snippets(timeline):
    return {day.day.day: [thread.snippet for thread in day.threads] for day in timeline.days}


def test_days_and_times_are_the_homes(home):
    with home.store.write() as db:
        db.set_meta("time_zone", "America/Los_Angeles")
    home.say("Late in the evening", ts="2026-03-11T03:30:00Z")
    home.say("A whole day", ts="2026-03-11", channel="note")
    home.say("Planned for later", ts="2100-01-02T03:00:00Z")
    home.run_stages("raw_events")
    memory = Memory(home.path)

    found = memory.timeline(*MARCH)
    assert snippets(found) == {10: ["Late in the evening"], 11: ["A whole day"]}
    assert "- 20:30 jsonl" in found.text
    assert found.days[1].threads[0].time is None
    assert memory.timeline().days == ()
    assert snippets(memory.timeline("2100-01-01", "2100-01-01")) == {1: ["Planned for later"]}


def test_a_thread_is_one_line_a_day_led_by_what_the_owner_asked(home):
    home.say("hi", "Why does the tide table load so slowly?", thread="t", workspace="/code/tides")
    home.say("It parses the whole file for each of the rows.", thread="t", role="assistant", workspace="/code/tides")
    home.say("Lunch on Friday?", channel="message", role="other", author="Noor")
    home.run_stages("raw_events")

    found = home.memory.timeline(*MARCH)
    asked, lunch = (thread.event_id[:8] for thread in found.days[0].threads)
    assert found.text.splitlines()[3:] == [
        "## Tue 2026-03-10",
        f"- 09:01 jsonl · tides · 3 messages — me: Why does the tide table load so slowly? [{asked}]",
        "  → It parses the whole file for each of the rows.",
        f"- 09:04 jsonl — Noor: Lunch on Friday? [{lunch}]",
    ]
    assert "Lunch on Friday?" in home.cli("context", lunch).out
    assert snippets(home.memory.timeline(topic="parsing tides")) == {10: ["Why does the tide table load so slowly?"]}
    assert home.memory.timeline(topic="lunch tides").days == ()
    assert len(home.memory.timeline(*MARCH, workspace="tides").days[0].threads) == 1


def test_only_approved_memories_are_learned(home):
    home.say("I am allergic to penicillin.", "I live in Porto.")
    home.run_stages("memory_queue")
    assert home.memory.timeline(*MARCH).days[0].memories == ()

    porto = home.find("Porto")
    home.memory.approve([porto.id])
    assert [memory.id for memory in home.memory.timeline(*MARCH).days[0].memories] == [porto.id]
    assert home.memory.timeline(topic="penicillin").days[0].memories == ()
    home.memory.forget([porto.id])
    assert "Learned (" not in home.memory.timeline(*MARCH).text


def test_the_text_fits_its_budget_and_accounts_for_the_rest(home):
    for day in range(10, 20):
        home.say(*(f"Task {number}, described at some length" for number in range(8)), ts=f"2026-03-{day}T09:00:00Z")
    home.run_stages("raw_events")

    for budget in (300, 700, 1500, 3000, 8000):
        found = home.memory.timeline(*MARCH, budget=budget)
        assert len(found.text) <= budget
        assert sum(len(day.threads) for day in found.days) + found.omitted_threads == 80
        assert len(found.days) + found.omitted_days == 10
        assert ("Left out" in found.text) == (budget < 8000)
    assert home.memory.timeline(*MARCH, budget=1500).omitted_days == 0
    assert home.memory.timeline(*MARCH, budget=700).days[-1].day == date(2026, 3, 19)


def test_text_edited_out_of_a_note_is_not_shown(home):
    home.note("Plan.md", "---\ncreated: 2026-03-10\n---\nSell the boat.")
    home.run_stages("raw_events")
    assert snippets(home.memory.timeline(*MARCH)) == {10: ["Sell the boat."]}

    home.note("Plan.md", "---\ncreated: 2026-03-10\n---\nKeep it after all.")
    home.run_stages("raw_events")
    assert "boat" not in home.memory.timeline(MARCH[0]).text
    assert snippets(home.memory.timeline(*MARCH)) == {10: ["(edited since)"]}


def test_an_agent_sees_open_sources_masked_and_no_private_memory_or_summary(home):
    home.say("I am allergic to penicillin. Fix the build.", "I live in Porto.", "I work at Acme as a nurse.")
    home.memory.add("jsonl", home.folder / "events.jsonl", open_to_agents=True)
    home.say("Shall we talk about the divorce?", file="closed.jsonl", role="other")
    home.run_stages("memory_queue")
    home.memory.approve([home.find("Porto").id])
    home.memory.approve([home.find("Acme").id], scope="private")
    with home.store.write() as db:
        db.execute("insert into daily_summaries values ('2026-03-10', 'A day of paperwork.', 4, [], true)")
    hidden = ("penicillin", "Acme", "divorce", "paperwork")
    assert all(word in home.memory.timeline(*MARCH).text for word in hidden)

    for decide in (lambda ids: None, home.memory.reject):
        decide([home.find("penicillin").id])
        found = home.memory.timeline(*MARCH, audience="agent")
        assert not any(word in found.model_dump_json() for word in hidden)
        assert "[withheld]. Fix the build." in found.text
        assert "me: I live in Porto." in found.text
        assert found.closed_events == 1
    probe = home.memory.timeline(*MARCH, topic="divorce", audience="agent")
    assert (probe.days, probe.closed_events) == ((), 0)


def test_a_topic_tells_an_agent_nothing_about_what_is_withheld(home):
    secret = "I am allergic to penicillin."
    home.say(secret, "Repaint the surgery.", thread="t")
    home.say(f"{secret} Fix the build.", "Who discovered penicillin?", thread="u", ts="2026-03-11T09:00:00Z")
    home.memory.add("jsonl", home.folder / "events.jsonl", open_to_agents=True)
    home.run_stages("raw_events")
    add_cards(home, secret)

    def asked(topic):
        found = home.memory.timeline(topic=topic, audience="agent")
        return snippets(found), found.omitted_threads, found.omitted_days

    assert asked("allergic") == asked("surgery penicillin") == asked("aspirin") == ({}, 0, 0)
    assert asked("penicillin") == ({11: ["Who discovered penicillin?"]}, 0, 0)
    assert list(snippets(home.memory.timeline(topic="allergic"))) == [10, 11]


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("So: I  TAKE lithium, ok?", "So: [withheld], ok?"),
        ("I take lithiums", "I take lithiums"),
        ("You said brother owes the café four thousand, right?", "You said [withheld], right?"),
        ("…thousand euros. Next, my brother…", "…[withheld]. Next, [withheld]…"),
        ("my brother is here", "my brother is here"),
        ("実は私は糖尿病です。直して", "実は[withheld]。直して"),
    ],
)
def test_a_mask_finds_passages_respelled_partly_repeated_or_cut(text, masked):
    mask = Mask(["I take lithium.", "My brother owes the cafe four thousand euros", "私は糖尿病です"])
    assert mask(text) == masked


def test_lengths_and_periods_name_days():
    today = date(2026, 3, 18)

    def days(since, until=None):
        window = Window.checked(since, until, None, None, today)
        return window.since, window.until

    assert days(None) == days("7d") == days("1w") == (today - timedelta(6), today)
    assert days("2d", "2026-01-10") == (date(2026, 1, 9), date(2026, 1, 10))
    assert days("Feb 2026", "Feb 2026") == (date(2026, 2, 1), date(2026, 2, 28))
    assert days("99999y") == (date.min, today)


@pytest.mark.parametrize(
    "arguments",
    [["--since", "soon"], ["--since", "0d"], ["--from", "2026-03-02", "--to", "2026-03-01"], ["--budget", "5"], ["?"]],
)
def test_bad_arguments_are_explained(home, arguments):
    ran = home.cli("timeline", *arguments)
    assert (ran.code, ran.out, ran.err[:7]) == (1, "", "Error: ")


def test_the_command_prints_text_as_text_or_one_json_line(home):
    home.say("[bold]x[/bold] \x9b2J\n## Fake day")
    home.run_stages("raw_events")

    assert "me: [bold]x[/bold] 2J ## Fake day [" in home.cli("timeline", "--since", "99999y").out
    (row,) = home.cli("timeline", "fake", "--json").rows
    assert row["since"] == row["days"][0]["day"] == "2026-03-10"


def test_the_journal_leads_a_busy_day_and_the_weeks_of_a_long_timeline(home):
    home.say(*(f"Rename module {n}." for n in range(12)), ts="2026-03-10T09:00:00Z")
    for day in range(1, 24):
        home.say("Water the plants.", ts=f"2026-03-{day:02}T12:00:00Z")
    home.run_stages("weekly_summaries")
    led = {day.day.day: day.summary for day in home.memory.timeline(*MARCH).days if day.summary}
    assert {day for day, summary in led.items() if summary.startswith("This week")} == {8, 15, 22, 23}
    assert led[10].startswith("13 events in 13 threads.\n- jsonl: “")
    assert 11 not in led

    with home.store.write() as db:
        db.execute(
            "update daily_summaries set by_model = true, summary = 'Watered.\n' || summary where day = '2026-03-11'"
        )
    found = home.memory.timeline(*MARCH)
    assert [day.day.day for day in found.days if day.summary_by_model] == [11]
    assert "Summary by a model: Watered.\n- " in found.text
    assert "Summary: 13 events in 13 threads.\n  - jsonl" in found.text
