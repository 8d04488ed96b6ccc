import json
import shutil
from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memory_assets.ingest.note_chunks import note_chunks
from memory_assets.sync.ledger import first_days
from memory_assets.workspaces import normalise_remote, workspace_key

PARAGRAPHS = [f"Paragraph {n} is about the weather. " + "It rained and then it stopped. " * 12 for n in range(40)]


def count(reports, asset, name):
    return sum(report.counts[name] for report in reports.get(asset, ()))


def test_a_second_sync_does_nothing_even_if_files_were_touched(home):
    note = home.note("2026-03-01.md", "I live in Leeds.\n")
    home.say("I am allergic to cats.")
    home.run_stages()
    before = home.snapshot()
    assert home.run_stages() == {}
    note.touch()
    assert list(home.run_stages()) == ["source_files"]
    assert home.snapshot() == before


def test_editing_one_paragraph_extracts_one_chunk_and_keeps_old_dates(home):
    note = home.note("2026-03-01.md", "\n\n".join(["I live in Leeds.", *PARAGRAPHS]))
    assert count(home.run_stages(), "facets", "chunks_extracted") > 3
    note.write_text(note.read_text().replace("Paragraph 21 is", "I am allergic to cats. This is"))
    assert count(home.run_stages(), "facets", "chunks_extracted") == 1
    assert home.column("select day from events order by seq") == [date(2026, 3, 1), home.store.today()]
    assert home.column("select distinct day from thread_chunks") == [home.store.today()]
    assert home.find("Leeds").said_at.date() == date(2026, 3, 1)
    assert home.find("Leeds").times_said == 1


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.integers(0, len(PARAGRAPHS) - 1), st.sampled_from(["edit", "insert", "delete"]))
def test_any_change_to_one_paragraph_makes_at_most_one_new_chunk(position, change):
    edited = list(PARAGRAPHS)
    edited[position : position + (change != "insert")] = [] if change == "delete" else ["Something new."]
    old, new = "\n\n".join(PARAGRAPHS), "\n\n".join(edited)
    before = {old[a:b] for a, b in note_chunks([old])}
    after = [new[a:b] for a, b in note_chunks([old, new])]
    assert "\n\n".join(after).split() == new.split()
    assert len(set(after) - before) <= 1


def test_an_appended_message_changes_one_chunk(home):
    home.say(*(f"please rename thing {n}" for n in range(30)), thread="session", ts="2026-03-10T09:00:00Z")
    assert count(home.run_stages(), "facets", "chunks_extracted") == 3
    home.say("and one more", thread="session", ts="2026-03-10T09:00:00Z")
    reports = home.run_stages()
    assert (count(reports, "source_files", "events"), count(reports, "facets", "chunks_extracted")) == (1, 1)


def test_a_long_chat_is_cut_at_pauses(home):
    for hour in ("08:00", "08:10", "15:00"):
        home.say("hello", thread="chat", channel="message", ts=f"2026-03-10T{hour}:00Z")
    home.run_stages("thread_chunks")
    assert sorted(home.column("select len(parts) from thread_chunks")) == [1, 2]


def test_a_back_dated_event_dirties_its_day_and_its_neighbour_in_the_thread(home):
    for day, thread in (("01", "a"), ("11", "a"), ("12", "b"), ("20", "a")):
        home.say("hello", thread=thread, ts=f"2026-03-{day}T00:30:00Z")
    home.run_stages()
    home.say("late", thread="a", ts="2026-03-10T23:30:00Z")
    redone = {day for report in home.run_stages()["thread_chunks"] for day in report.rows}
    assert redone == {date(2026, 3, 10), date(2026, 3, 11)}
    assert home.column("select len(context_ids) from thread_chunks where day = '2026-03-11'") == [1]


def test_a_note_can_be_renamed_deleted_restored_and_reverted(home):
    heads = "select d.path || ': ' || e.text from document_heads d join events e on e.id = d.event_id"
    first = home.note("a.md", "one")

    def after(change):
        change()
        home.run_stages("raw_events")
        return home.column(heads), len(home.column("select id from events"))

    assert after(lambda: None) == (["a.md: one"], 1)
    assert after(lambda: first.write_text("two")) == (["a.md: two"], 2)
    assert after(lambda: first.write_text("one")) == (["a.md: one"], 2)
    assert after(first.unlink) == ([], 2)
    assert after(lambda: first.write_text("one")) == (["a.md: one"], 2)
    assert after(lambda: first.rename(home.vault / "b.md")) == (["b.md: one"], 2)
    assert after((home.vault / "b.md").touch) == (["b.md: one"], 2)
    assert after(lambda: (home.vault / "b.md").write_text("three")) == (["b.md: three"], 3)


def test_a_moved_source_is_not_read_as_new_events(home):
    home.note("a.md", "I live in Leeds.")
    home.run_stages()
    moved = shutil.move(home.vault, home.folder / "moved")
    home.memory.add("obsidian", moved)
    assert count(home.run_stages(), "source_files", "events") == 0
    assert home.find("Leeds").locator == f"{moved}/a.md:1"


def test_an_edited_message_is_a_new_version_but_another_sources_id_is_not(home):
    home.say("I live in Leeds.", id="1", thread="t")
    home.say("I am allergic to cats.", id="1", thread="t", file="other.jsonl")
    home.run_stages()
    path = home.folder / "events.jsonl"
    path.write_text(path.read_text().replace("Leeds", "York"))
    home.run_stages()
    assert home.pending() == ["I am allergic to cats.", "I live in York."]
    assert len(home.column("select id from events")) == 3


def test_naming_the_owner_later_corrects_the_role_without_a_new_event(home):
    source = home.say("I live in Leeds.", role=None, author="Kim@Example.org")
    home.run_stages()
    (before,) = home.memory.sql("select id, role from events")
    assert (before["role"], home.pending()) == ("other", [])
    home.memory.add("jsonl", source.path, me=["kim@example.org"])
    home.memory.join_handles("Kim", ["kim@example.org", "+15550100"])
    home.run_stages()
    assert home.memory.sql("select id, role, author from events") == [before | {"role": "owner", "author": "Kim"}]
    assert home.pending() == ["I live in Leeds."]


def test_absurd_and_future_dates_keep_their_time_and_stretch_no_partition(home):
    for ts in ("0001-01-02T00:00:00Z", "1970-01-01T00:00:01Z", "2026-03-10T12:00:00Z", "2999-01-01T00:00:00Z"):
        home.say("I live in Leeds.", ts=ts)
    home.run_stages()
    assert home.column("select day from events order by seq") == [date(2026, 3, 10)] * 3 + [home.store.today()]
    assert home.column("select year(ts) from events order by seq")[1:] == [1970, 2026, 2999]
    assert first_days(home.store)[0] == date(2026, 3, 10)


def test_exclude_since_and_search_only(home):
    home.note("Archive/old/2026-03-05.md", "I live in Leeds.")
    home.note("2020-01-01.md", "I live in York.")
    home.note("2026-03-06.md", "I am allergic to cats.")
    home.memory.add("obsidian", home.vault, exclude=["Archive"], since=date(2026, 1, 1), search_only=True)
    home.run_stages()
    assert (home.column("select path from document_heads"), home.pending()) == (["2026-03-06.md"], [])
    home.memory.add("obsidian", home.vault, search_only=False)
    home.run_stages()
    assert home.pending() == ["I am allergic to cats."]


def test_a_damaged_line_costs_only_itself_and_is_cleared_when_mended(home):
    home.say("I live in Leeds.")
    path = home.folder / "events.jsonl"
    good = path.read_text()
    path.write_text('{"text": oops}\n' + good)
    home.run_stages()
    assert ([p.line for p in home.memory.problems()], home.pending()) == ([1], ["I live in Leeds."])
    path.write_text(good)
    home.run_stages()
    assert home.memory.problems() == []
    assert home.column("select locator from events") == [f"{path}:1"]


def test_a_removed_source_keeps_its_memories_and_loses_its_candidates(home):
    source = home.say("I live in Leeds.", "I am allergic to cats.")
    home.run_stages()
    home.memory.approve(home.find("Leeds").id)
    home.memory.remove(source.id)
    home.run_stages()
    assert (home.pending(), [m.text for m in home.memory.memories()]) == ([], ["I live in Leeds."])


def test_one_days_mail_calendar_chat_and_agent_events_share_a_daily_chunk(home):
    home.say("fix the build", ts="2026-03-10T09:00:00Z")
    (home.folder / "a.eml").write_text(
        "From: kim@example.org\nTo: me@example.org\nSubject: Lunch\nMessage-ID: <1@example.org>\n"
        "Date: Tue, 10 Mar 2026 10:00:00 +0000\n\nNoon?\n"
    )
    (home.folder / "a.ics").write_text(
        "BEGIN:VCALENDAR\nBEGIN:VEVENT\nUID:1\nDTSTART:20260310T120000Z\nSUMMARY:Lunch\nEND:VEVENT\nEND:VCALENDAR\n"
    )
    slack = home.folder / "slack"
    (slack / "general").mkdir(parents=True)
    (slack / "users.json").write_text('[{"id": "U1", "name": "kim"}]')
    (slack / "channels.json").write_text('[{"id": "C1", "name": "general"}]')
    (slack / "general/2026-03-10.json").write_text(
        json.dumps([{"type": "message", "user": "U1", "text": "hi", "ts": "1773150000.0001"}])
    )
    for name in ("a.eml", "a.ics", "slack"):
        home.memory.add(None, home.folder / name)
    home.run_stages("daily_chunks")
    assert home.memory.sql("select day, channels from daily_chunks") == [
        {"day": date(2026, 3, 10), "channels": ["agent", "calendar", "mail", "message"]}
    ]


@pytest.mark.parametrize(
    "url",
    ["git@github.com:Acme/Shop.git", "https://me:pw@github.com/acme/shop/", "ssh://git@github.com:22/acme/shop.git"],
)
def test_remotes_are_normalised(url):
    assert normalise_remote(url) == "github.com/acme/shop"


def test_a_workspace_is_its_remote_else_its_common_directory_else_its_path(tmp_path):
    git = tmp_path / "shop" / ".git"
    (git / "worktrees" / "w").mkdir(parents=True)
    (git / "config").write_text("[core]\n")
    (git / "worktrees" / "w" / "commondir").write_text("../..\n")
    (tmp_path / "w" / "src").mkdir(parents=True)
    (tmp_path / "w" / ".git").write_text(f"gitdir: {git}/worktrees/w\n")
    assert workspace_key(str(tmp_path / "w" / "src")) == workspace_key(str(tmp_path / "shop")) == str(git)
    (git / "config").write_text(
        '[remote "fork"]\n url = a:b\n[remote "origin"]\n url = git@example.org:acme/shop.git\n'
    )
    assert workspace_key(str(tmp_path / "w")) == "example.org/acme/shop"
    assert workspace_key("/gone/away/") == "/gone/away"


def test_the_sample_transcripts_have_the_expected_owner_messages(home, samples):
    for kind in ("claude-code", "codex"):
        home.memory.add(kind, samples / kind)
    home.run_stages("raw_events")
    counts = (
        "select count(*) from events where role = 'owner' and meta ->> 'extra' is null group by source order by source"
    )
    assert home.column(counts) == [89, 47]


def test_a_file_excluded_later_leaves_the_queue_until_it_is_included_again(home):
    (home.folder / "logs").mkdir()
    (home.folder / "logs/a.jsonl").write_text(
        '{"ts": "2026-03-10T09:00:00Z", "role": "owner", "text": "I live in Leeds."}\n'
    )
    queues = []
    for exclude in ([], ["a.*"], []):
        home.memory.add("jsonl", home.folder / "logs", exclude=exclude)
        home.run_stages()
        queues.append(len(home.pending()))
    assert queues == [1, 0, 1]
