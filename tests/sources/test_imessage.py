import json
import plistlib
import sqlite3
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

import pytest

from memory_assets.sources.imessage import KIND
from memory_assets.sources.imessage.edits import edits
from memory_assets.sources.imessage.typedstream import attributed_text
from tests.sources.outcome import Outcome, write

SCHEMA = """
pragma journal_mode = wal;
create table message (guid, text, attributedBody, is_from_me, handle_id, date, associated_message_type,
                      item_type, balloon_bundle_id, message_summary_info);
create table handle (id);
create table chat (guid, display_name);
create table chat_message_join (chat_id, message_id);
create table chat_recoverable_message_join (message_id);
insert into handle values ('Bo@example.com'), ('72975');
insert into chat values ('iMessage;+;chat1', 'Rowers'), ('SMS;+;chat1', null);
"""


def typedstream(text):
    data = text.encode()
    width = 1 if len(data) < 128 else 2 if len(data) < 2**15 else 4
    length = {1: b"", 2: b"\x81", 4: b"\x82"}[width] + len(data).to_bytes(width, "little")
    return b"\x04\x0bstreamtyped\x81\xe8\x03\x84\x08NSString\x01\x94\x84\x01+" + length + data + b"\x86\x84"


def summary(**info):
    return plistlib.dumps(info, fmt=plistlib.FMT_BINARY)


@pytest.fixture
def database(tmp_path):
    """Left open, as Messages leaves it, so that every row is still in the WAL."""
    with closing(sqlite3.connect(tmp_path / "chat.db", isolation_level=None)) as connection:
        connection.executescript(SCHEMA)
        yield connection


@pytest.fixture
def read(database, tmp_path):
    def add_and_read(**row):
        row = {"guid": "G1", "is_from_me": 1, "handle_id": 1, "date": 731322000 * 10**9} | row
        database.execute(f"insert into message ({','.join(row)}) values (:{',:'.join(row)})", row)
        return Outcome(KIND, tmp_path)

    return add_and_read


@pytest.mark.parametrize("size", [43, 300, 70_000])
def test_a_blob_gives_the_exact_text_and_seconds_give_the_date(read, size):
    text = "x" * (size - 3) + "†"
    event = read(attributedBody=typedstream(text), date=450000000).event
    assert (event.text, event.ts) == (text, datetime(2015, 4, 6, 8, tzinfo=UTC))


def test_a_live_database_is_read_with_its_wal_and_left_alone(read, database, tmp_path):
    database.execute("insert into chat_message_join values (1, 1), (2, 1)")
    read(text="I row.")
    before = {file.name: file.read_bytes() for file in tmp_path.iterdir()}
    event = Outcome(KIND, tmp_path).event
    assert (event.role, event.author, event.ts) == ("owner", "me", datetime(2024, 3, 5, 9, tzinfo=UTC))
    assert (event.external_id, event.thread_id, event.title) == ("G1", "iMessage;+;chat1", "Rowers")
    assert {file.name: file.read_bytes() for file in tmp_path.iterdir()} == before


def test_other_people_and_short_codes_are_told_apart(read):
    read(text="Hi", is_from_me=0)
    events = read(text="Your parcel is late", is_from_me=0, handle_id=2, guid="G2").events
    assert [(event.author, event.role) for event in events] == [
        ("bo@example.com", None),
        ("72975", "machine"),
    ]


@pytest.mark.parametrize(
    ("row", "reason"),
    [
        ({"text": "Loved “I fly.”", "associated_message_type": 2000}, "tapback"),
        ({"text": "Laughed at “I fly.”"}, "tapback"),
        ({"text": "Rowers", "item_type": 2}, "system message"),
        ({"text": "Your move", "balloon_bundle_id": "com.example.chess"}, "app message"),
        ({"text": "Your login code is 481516", "is_from_me": 0}, "one-time code"),
        ({"text": "\ufffc"}, "no text"),
    ],
)
def test_what_nobody_typed_is_left_out(read, row, reason):
    assert read(**row).skipped == {reason: 1}


def test_an_edit_gives_the_last_wording(read):
    versions = [{"t": typedstream(text)} for text in ("I fly.", "I row.")]
    info = summary(ec={"0": versions}, otr={"0": {"le": 6}})
    assert read(text="I fly.", message_summary_info=info).texts == ["I row."]


def test_unsent_and_deleted_messages_are_withdrawn(read, database):
    database.execute("insert into chat_recoverable_message_join values (1)")
    read(text="Deleted")
    read(guid="G2", text="Unsent", message_summary_info=summary(rp=[0], otr={"0": {"le": 6}}))
    photo_unsent = summary(rp=[1], otr={"0": {"le": 4}, "1": {"le": 1}})
    outcome = read(guid="G3", text="Look", message_summary_info=photo_unsent)
    assert (outcome.withdrawn, outcome.texts) == (["G1", "G2"], ["Look"])


def test_a_damaged_blob_costs_only_its_message(read):
    read(attributedBody=typedstream("x" * 300)[:-50])
    outcome = read(guid="G2", text="Fine", date=2**62 * 1.0e9)
    assert (outcome.texts, len(outcome.problems), outcome.event.ts) == (["Fine"], 1, None)


def test_a_forbidden_database_is_found_and_names_full_disk_access(tmp_path, monkeypatch):
    def forbid(*args, **kwargs):
        raise PermissionError(1, "Operation not permitted")

    file = write(tmp_path, {"Library/Messages/chat.db": ""}) / "Library/Messages/chat.db"
    with monkeypatch.context() as patch:
        patch.setenv("HOME", str(tmp_path))
        patch.setattr(Path, "open", forbid)
        patch.setattr(Path, "iterdir", forbid)
        found, detected, outcome = KIND.discover(), KIND.detect(file), Outcome(KIND, file.parent)
    assert (found, detected) == ([file], True)
    assert "Full Disk Access" in outcome.problems[0].remedy


def test_the_sample_databases(samples):
    rows = json.loads((samples / "imessage/expected-databases.json").read_text())["ventura-small/imessage_chat.db"]
    outcome = Outcome(KIND, samples / "imessage/ventura-small")
    assert outcome.skipped == {"tapback": 1}
    assert [(event.text, event.ts.replace(microsecond=0), event.role == "owner") for event in outcome.events] == [
        (
            (row["text_column"] or row["attributed_text"]).replace("\ufffc", ""),
            datetime.fromisoformat(row["utc"]),
            row["is_from_me"],
        )
        for row in rows[:-1]
    ]
    assert len(Outcome(KIND, samples / "imessage/full-schema").events) == 2


def test_the_sample_blobs_and_edits(samples):
    folder = samples / "imessage"
    for name, text in json.loads((folder / "expected-typedstream.json").read_text()).items():
        found = attributed_text((folder / "typedstream" / name).read_bytes())
        assert text is None or found == text, name
    for name, expected in json.loads((folder / "expected-edits.json").read_text()).items():
        found = edits((folder / "edits" / name).read_bytes())
        assert found.latest == {part: versions[-1] for part, versions in expected["versions"].items()}
        assert found.unsent == set(map(str, expected["unsent_parts"]))
