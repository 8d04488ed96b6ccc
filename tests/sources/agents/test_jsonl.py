import pytest

from memory_assets.sources.jsonl import KIND
from tests.sources.agents.invented import WHEN, Reading, as_lines, claude_user, codex_header, save

PLAIN = {"text": "I live in Leeds.", "ts": WHEN}


@pytest.fixture
def read(tmp_path):
    return lambda *records, name="events.jsonl": Reading(KIND, save(tmp_path / name, as_lines(records)))


def test_every_field_reaches_the_event_in_any_letter_case(read):
    fields = {
        "ID": 7,
        "Thread": "t",
        "author": "ada",
        "role": "Owner",
        "channel": "AGENT",
        "workspace": "/kiln",
    }
    [event] = read(PLAIN | fields).events
    assert (event.external_id, event.thread_id, event.author) == ("7", "t", "ada")
    assert (event.role, event.channel, event.cwd) == ("owner", "agent", "/kiln")


def test_defaults_depend_on_neither_the_path_nor_the_spelling_of_the_time(read):
    [event] = read(PLAIN).events
    [moved] = read(PLAIN | {"ts": "14 March 2025 10:30 +01:00", "role": None}, name="moved.json").events
    assert (event.role, event.channel) == (None, "message")
    assert (moved.external_id, moved.thread_id) == (event.external_id, event.thread_id)


def test_a_date_without_a_time_is_a_whole_day(read):
    assert [event.all_day for event in read(PLAIN, PLAIN | {"ts": "2025-03-14"}).events] == [False, True]


def test_decomposed_accents_and_colour_codes_give_the_same_text(read):
    assert read(PLAIN | {"text": "\x1b[32mMa\u0301laga\x1b[0m"}).events[0].text == "Málaga"


@pytest.mark.parametrize(
    ("record", "cause"),
    [
        ({"ts": WHEN}, '"text"'),
        ({"text": "Hi"}, '"ts"'),
        (PLAIN | {"ts": "01/02/2024"}, "01/02/2024 is ambiguous"),
        (PLAIN | {"role": "boss"}, '"role"'),
        (PLAIN | {"channel": "fax"}, '"channel"'),
        (PLAIN | {"author": ["ada"]}, '"author"'),
        (5, "not a JSON object"),
    ],
)
def test_a_bad_record_is_reported_by_line_and_cause(read, record, cause):
    reading = read(PLAIN, record, PLAIN)
    [problem] = reading.problems
    assert (len(reading.events), problem.line) == (2, 2)
    assert cause in problem.cause


@pytest.mark.parametrize(
    "record",
    [
        claude_user("u", "Hi"),
        codex_header(),
        PLAIN | {"type": "message"},
        PLAIN | {"user": "U1"},
        PLAIN | {"session_id": "s"},
    ],
)
def test_other_formats_are_not_claimed(tmp_path, record):
    assert not KIND.detect(save(tmp_path / "other.jsonl", as_lines([record])))
    assert KIND.detect(save(tmp_path / "events.jsonl", as_lines([PLAIN])))
