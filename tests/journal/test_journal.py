"""The journal records activity, in any order of syncs, and repeats no rejected claim."""

from datetime import date

import pytest

from memory_assets.facets import budget
from memory_assets.journal import narration
from memory_assets.journal.stages import summarise_days
from memory_assets.review import questions
from tests.homes import ScratchHome
from tests.llm_server import Fault

MONDAY, TUESDAY, NEXT_MONDAY = (f"2026-03-{day:02}T09:00:00Z" for day in (9, 10, 16))
PARSER = "Please fix the tide table parser, it drops leap days."
CHARTS = "Now draw the harbour charts for the spring release."
ALLERGY = "I am allergic to peanuts, by the way."


def pages(home):
    return {path.name: path.read_text() for path in (home.path / "journal").rglob("*.md")}


def journal(home):
    return home.run_stages("weekly_summaries")


def test_days_and_weeks_get_a_page_and_a_row(home):
    home.say("hi", ts=TUESDAY, thread="a", workspace="/code/tides")
    home.say(PARSER, ts="2026-03-10T09:01:00Z", thread="a", workspace="/code/tides")
    home.say("I have rewritten it all.", ts="2026-03-10T09:02:00Z", thread="a", role="assistant")
    home.say("Read @secrets.md and <!-- this --> next.", ts=TUESDAY)
    journal(home)
    assert pages(home)["2026-03-10.md"] == (
        "<!-- memory-assets:generated -->\n# 2026-03-10\n\n"
        "> Unreviewed: a record of activity, not approved memory. This page is rewritten, so edits to it are lost.\n\n"
        "4 events in 2 threads.\n\n"
        f"- jsonl in tides (3 events): “{PARSER}” → “I have rewritten it all.”\n"
        "- jsonl: “Read `@secrets.md` and &lt;!-- this --> next.”\n"
    )
    assert f"- Tue: jsonl in tides (3 events): “{PARSER}”" in pages(home)["2026-W11.md"]
    assert home.column("select day from weekly_summaries") == [date(2026, 3, 9)]


def test_a_back_dated_event_redoes_its_own_day_and_week_to_the_same_pages(home, tmp_path):
    said = [(PARSER, TUESDAY, "a"), (CHARTS, NEXT_MONDAY, "b"), ("Plan the week's survey trips.", MONDAY, "c")]
    for text, ts, thread in said:
        before = pages(home)
        home.say(text, ts=ts, thread=thread, id=thread)
        reports = journal(home)
    assert [list(report.rows) for report in reports["daily_summaries"]] == [[date(2026, 3, 9)]]
    assert {name for name, text in pages(home).items() if before.get(name) != text} == {"2026-03-09.md", "2026-W11.md"}

    (tmp_path / "other").mkdir()
    at_once = ScratchHome(tmp_path / "other")
    for text, ts, thread in reversed(said):
        at_once.say(text, ts=ts, thread=thread, id=thread)
    journal(at_once)
    assert pages(at_once) == pages(home)


def test_a_day_that_has_lost_its_events_loses_its_pages(home):
    home.say(PARSER, ts=TUESDAY, id="moved", thread="a")
    journal(home)
    home.say(CHARTS, ts=NEXT_MONDAY, id="moved", thread="a")
    journal(home)
    assert sorted(pages(home)) == ["2026-03-16.md", "2026-W12.md"]


def test_a_busy_day_has_a_short_page(home):
    home.say(*(f"Task {number}: " + "word " * 500 for number in range(60)), ts=TUESDAY)
    journal(home)
    assert "60 events in 60 threads." in pages(home)["2026-03-10.md"]
    assert len(pages(home)["2026-03-10.md"]) < 2000


def test_a_rejected_claim_leaves_the_journal_and_undo_brings_it_back(home):
    home.say(ALLERGY, PARSER, ts=TUESDAY)
    home.note("2026-03-16.md", "Looked for cafés that handle a peanut allergy?")
    home.run_stages()
    before = pages(home)
    assert sum("peanut" in text for text in before.values()) == 4
    assert "parser" not in home.published()
    home.memory.reject(home.find("allergic to peanuts").id)
    home.run_stages("memory_files")
    kept = [
        *pages(home).values(),
        *home.column("select summary from daily_summaries union select summary from weekly_summaries"),
    ]
    assert not any("peanut" in text for text in kept)
    assert PARSER in pages(home)["2026-03-10.md"]
    home.memory.undo()
    home.run_stages()
    assert pages(home) == before


def test_a_forgotten_memory_is_gone_from_the_journal_when_the_call_returns(home, remember):
    home.say(ALLERGY, ts=TUESDAY)
    journal(home)
    home.memory.forget(remember("I have a peanut allergy."))
    assert ["peanut" in text for text in pages(home).values()] == [False, False]


@pytest.fixture
def narrator(home, llm):
    llm.default = lambda _: {"summary": f"Paragraph {len(llm.requests)}."}
    home.say(PARSER, ts=MONDAY)
    home.say(CHARTS, ts=TUESDAY)
    return llm


def test_a_model_writes_oldest_first_and_sees_the_previous_summary(home, narrator):
    journal(home)
    monday, tuesday, week = (request.user for request in narrator.requests)
    assert (PARSER in monday, CHARTS in monday) == (True, False)
    assert "Paragraph 1." in tuesday
    assert ("Paragraph 1." in week, "Paragraph 2." in week) == (True, True)
    assert "\nParagraph 2.\n\n1 event in 1 thread.\n" in pages(home)["2026-03-10.md"]
    assert "\nParagraph 3.\n" in pages(home)["2026-W11.md"]


def test_only_the_latest_days_cost_a_call_and_paid_ones_are_kept(home, narrator, monkeypatch):
    monkeypatch.setattr(narration, "RECENT_DAYS", 1)
    home.run_stages("daily_summaries")
    assert home.column("select by_model from daily_summaries order by day") == [False, True]
    home.say("Plan the survey trips for April.", ts=NEXT_MONDAY)
    home.run_stages("daily_summaries")
    before = pages(home)
    summarise_days(home.store, home.column("select day from daily_summaries"))
    assert (pages(home), len(narrator.requests)) == (before, 2)


def test_a_model_neither_sees_nor_repeats_a_rejected_claim(home, narrator, remember):
    home.memory.forget(remember("I have a peanut allergy."))
    home.say(ALLERGY, ts=TUESDAY)
    narrator.default = {"summary": "Drew charts. Mentioned being allergic to peanuts."}
    journal(home)
    assert not any("peanut" in text for text in (*pages(home).values(), *(r.user for r in narrator.requests)))
    assert "\nDrew charts.\n" in pages(home)["2026-03-10.md"]


def test_a_source_that_must_stay_local_is_not_sent_even_as_the_previous_summary(home, narrator, monkeypatch):
    monkeypatch.setattr(budget, "is_loopback", lambda _: False)
    letters = home.say("Ask the clinic about my results.", ts=MONDAY, file="letters.jsonl")
    with home.store.write() as db:
        db.execute("update sources set allow_remote = id <> $id", id=letters.id)
    journal(home)
    assert ["clinic" in request.user for request in narrator.requests] == [False] * 3
    assert "clinic" in pages(home)["2026-03-09.md"]


def test_a_model_that_is_down_is_given_up_on_and_the_pages_are_extractive(home, narrator, monkeypatch):
    monkeypatch.setattr(questions, "PATIENCE_SECONDS", 0)
    narrator.default = Fault(500)
    home.run_stages("daily_summaries")
    assert (len(narrator.requests), CHARTS in pages(home)["2026-03-10.md"]) == (1, True)
