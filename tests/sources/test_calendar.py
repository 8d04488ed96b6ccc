import csv
from datetime import UTC, date, datetime, timedelta

import pytest

from memory_assets.sources.calendar import HORIZON, KIND
from memory_assets.sources.calendar.series import MAX_OCCURRENCES
from tests.sources.outcome import Outcome, own, write

CHOIR = (
    "UID:choir\nSUMMARY:Choir\nDTSTART;TZID=Europe/Berlin:20240319T190000\n"
    "DTEND;TZID=Europe/Berlin:20240319T210000\nRRULE:FREQ=WEEKLY;BYDAY=TU;COUNT=4"
)


def ics(*events, header="X-WR-CALNAME:Ines@example.com"):
    body = "".join(f"BEGIN:VEVENT\n{event}\nEND:VEVENT\n" for event in events)
    return f"BEGIN:VCALENDAR\n{header}\n{body}END:VCALENDAR\n"


def starts(outcome):
    return sorted(f"{event.ts.astimezone(UTC):%m-%d %H:%M}" for event in outcome.events)


@pytest.fixture
def read(tmp_path):
    return lambda content: Outcome(KIND, write(tmp_path, {"a.ics": content}))


def test_a_series_is_readable_and_is_own_prose_once(read):
    alarm = "BEGIN:VALARM\nDESCRIPTION:Wake up\nEND:VALARM"
    first, *later = read(ics(f"{CHOIR}\n{alarm}\nLOCATION:Hall\\, upstairs\nDESCRIPTION:I sing <b>alto</b>.")).events
    assert first.text == (
        "Choir\nWhen: 2024-03-19 19:00 to 21:00 CET\nRepeats: every week on Tuesday, 4 times\n"
        "Where: Hall, upstairs\n\nI sing alto."
    )
    assert (first.external_id, first.author, own(first)) == (
        "choir",
        "ines@example.com",
        "Choir I sing alto.",
    )
    assert [own(event) for event in later] == ["", "", ""]


def test_an_excluded_week_is_absent_and_a_moved_one_appears_once(read):
    moved = "UID:choir\nSUMMARY:Choir\nRECURRENCE-ID:20240326T180000Z\nDTSTART;TZID=Europe/Berlin:20240327T200000"
    outcome = read(ics(moved, f"{CHOIR}\nEXDATE:20240402T170000Z"))
    assert starts(outcome) == ["03-19 18:00", "03-27 19:00", "04-09 17:00"]
    assert outcome.withdrawn == ["choir/20240402T170000Z"]
    assert {event.external_id for event in outcome.events} < {e.external_id for e in read(ics(CHOIR)).events}


def test_a_series_whose_first_week_is_excluded_starts_on_the_second(read):
    outcome = read(ics(f"{CHOIR}\nEXDATE;VALUE=DATE:20240319"))
    assert starts(outcome) == ["03-26 18:00", "04-02 17:00", "04-09 17:00"]
    assert [own(event) for event in outcome.events] == ["Choir", "", ""]


def test_cancelling_withdraws_an_occurrence_or_the_whole_series(read):
    one = "UID:choir\nRECURRENCE-ID;TZID=Europe/Berlin:20240326T190000\nSTATUS:CANCELLED"
    assert read(ics(CHOIR, one)).withdrawn == ["choir/20240326T180000Z"]
    whole = read(ics(f"{CHOIR}\nSEQUENCE:1\nSTATUS:CANCELLED", CHOIR))
    assert not whole.events
    assert set(whole.withdrawn) >= {event.external_id for event in read(ics(CHOIR)).events}


def test_a_change_to_this_and_later_occurrences_moves_them_all(read):
    change = "UID:choir\nRECURRENCE-ID;RANGE=THISANDFUTURE:20240402T170000Z\nDTSTART:20240403T160000Z"
    assert starts(read(ics(CHOIR, change))) == ["03-19 18:00", "03-26 18:00", "04-03 16:00", "04-10 16:00"]


def test_an_all_day_event_keeps_its_dates(read):
    event = read(ics("UID:a\nSUMMARY:Fair\nDTSTART;VALUE=DATE:20240301\nDTEND;VALUE=DATE:20240304")).event
    assert (event.all_day, event.ts.date()) == (True, date(2024, 3, 1))
    assert "When: 2024-03-01 to 2024-03-03, all day" in event.text


@pytest.mark.parametrize(
    ("start", "header"),
    [
        ("DTSTART:20240705T070000Z", ""),
        ("dtstart;tzid=europe/berlin:20240705t090000", ""),
        ('DTSTART;TZID="W. Europe Standard Time":20240705T090000', ""),
        ("DTSTART;TZID=/mozilla.org/20050126_1/Europe/Berlin:20240705T090000", ""),
        ("DTSTART:20240705T090000", "X-WR-TIMEZONE:Europe/Berlin"),
        (
            "DTSTART;TZID=Ours:20240705T100000",
            "BEGIN:VTIMEZONE\nTZID:Ours\nBEGIN:STANDARD\nDTSTART:19700101T000000\nTZOFFSETFROM:+0300\n"
            "TZOFFSETTO:+0300\nEND:STANDARD\nEND:VTIMEZONE",
        ),
    ],
)
def test_every_way_of_naming_a_zone(read, start, header):
    outcome = read(ics(f"UID:a\n{start}", header=header))
    assert (starts(outcome), outcome.problems) == (["07-05 07:00"], [])


def test_an_endless_series_is_bounded_at_both_ends(read):
    outcome = read(ics("UID:a\nDTSTART:20100101T090000Z\nRRULE:FREQ=DAILY"))
    assert len(outcome.events) == 1 + MAX_OCCURRENCES
    assert abs(outcome.events[-1].ts - (datetime.now(UTC) + HORIZON)) < timedelta(days=1, minutes=1)
    assert outcome.skipped


@pytest.mark.parametrize(
    ("rule", "problems"),
    [
        ("FREQ=DAILY;BYMONTH=2;BYMONTHDAY=30", 0),
        ("FREQ=SECONDLY", 0),
        ("FREQ=DAILY;INTERVAL=0", 1),
        ("often", 1),
    ],
)
def test_a_rule_that_cannot_be_expanded_leaves_the_event(read, rule, problems):
    outcome = read(ics(f"UID:a\nDTSTART:20240101T090000Z\nRRULE:{rule}"))
    assert (starts(outcome), len(outcome.problems)) == (["01-01 09:00"], problems)


def test_a_damaged_event_costs_only_itself(read):
    outcome = read(ics("UID:a\nDTSTART:yesterday", "UID:b\nDTSTART:20240101") + "BEGIN:VEVENT\nUID:c")
    assert outcome.event.external_id == "b"
    assert sorted(problem.line for problem in outcome.problems) == [3, 12]


def test_a_fold_may_split_a_character(read):
    assert read(ics("UID:a\nSUMMARY:Café").encode().replace(b"\xc3", b"\xc3\r\n ")).event.title == "Café"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_calendar_saved_another_way_is_the_same(read, encoding):
    content = ics(f"{CHOIR}\nLOCATION:Café")
    assert read(content.replace("\n", "\r\n\r\n").encode(encoding)).texts == read(content).texts


def test_an_invitation_is_its_organiser_s_without_the_dial_in_text(read, tmp_path):
    event = read(
        ics(
            "UID:a\nSUMMARY:Review\nORGANIZER;CN=Bo Tran:MAILTO:Bo@example.com\n"
            "ATTENDEE;PARTSTAT=DECLINED:mailto:ines@example.com\n"
            "DESCRIPTION:I am away in May.\\n\\nJoin Zoom Meeting\\nWe record calls."
        )
    ).event
    assert (event.author, event.author_name, own(event)) == (
        "bo@example.com",
        "Bo Tran",
        "Review I am away in May.",
    )
    assert "Reply: declined" in event.text
    assert KIND.suggest_owner(tmp_path) == ["ines@example.com"]


def test_a_holiday_feed_is_a_machine_s(read):
    assert read(ics(CHOIR, header="X-WR-CALNAME:Holidays in Peru")).events[0].role == "machine"


def test_every_series_in_the_samples_is_read(samples):
    with (samples / "calendar/expected.tsv").open() as table:
        for row in csv.DictReader(table, delimiter="\t"):
            outcome = Outcome(KIND, samples / "calendar" / row["file"])
            # One file's only event has no UID.
            expected = int(row["uids"]) or int(row["vevents"])
            assert (len({e.thread_id for e in outcome.events}), outcome.problems) == (expected, []), row["file"]
            assert len({e.external_id for e in outcome.events}) == len(outcome.events)


def test_an_address_claims_the_owner_s_calendars_but_no_subscription(tmp_path):
    headers = ("Home", "Public holidays", "bo@example.com", "Fixtures\nREFRESH-INTERVAL:P1D")
    files = {f"{n}.ics": f"BEGIN:VCALENDAR\nX-WR-CALNAME:{name}\nEND:VCALENDAR\n" for n, name in enumerate(headers)}
    assert KIND.resolve_owner(write(tmp_path, files), ["ines@example.com"]) == ["calendar:home"]
    assert KIND.resolve_owner(tmp_path, ["ines@example.com", "calendar:work"]) == []
