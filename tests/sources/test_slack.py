import json
import zipfile
from datetime import UTC, datetime

import pytest

from memory_assets.sources.slack import KIND
from tests.sources.outcome import Outcome, own, write

TS = "1709629200.000100"
LISTS = {
    "users.json": json.dumps([{"id": "U1", "real_name": "Ines Marsh"}, {"id": "U2", "name": "bo"}]),
    "channels.json": json.dumps([{"id": "C1", "name": "boats"}, {"id": "C2", "name": "雑談"}]),
}


def day(*messages):
    return json.dumps([{"type": "message", "user": "U1", "ts": TS} | message for message in messages], indent=1)


@pytest.fixture
def read(tmp_path):
    return lambda *messages: Outcome(KIND, write(tmp_path, LISTS | {"boats/2024-03-05.json": day(*messages)}))


def test_a_message_reads_as_it_did_in_the_channel(read):
    event = read({"text": "<!here> <@U2> in <#C2>: &lt;@U2&gt; &amp; <https://example.com/a|this>"}).event
    assert event.text == "@here @bo in #雑談: <@U2> & this (https://example.com/a)"
    assert (event.external_id, event.author, event.author_name) == (f"C1:{TS}", "u1", "Ines Marsh")
    assert (event.title, event.ts) == ("boats", datetime(2024, 3, 5, 9, 0, 0, 100, tzinfo=UTC))


def test_a_zip_with_an_unflagged_japanese_name_and_an_unlisted_member(tmp_path):
    file = tmp_path / "export.zip"
    with zipfile.ZipFile(file, "w") as archive:
        for name, content in (LISTS | {"______/2024-03-05.json": day({"user": "U9", "text": "やあ"})}).items():
            archive.writestr(f"Club/{name}", content)
    file.write_bytes(file.read_bytes().replace(b"______", "雑談".encode()))
    event = Outcome(KIND, file).event
    assert KIND.detect(file)
    assert (event.thread_id, event.title, event.author, event.text) == ("C2", "雑談", "u9", "やあ")


def test_a_thread_is_apart_from_its_channel(read):
    events = read(
        {"text": "a", "thread_ts": TS},
        {"text": "b", "ts": "1709629201.000000"},
        {"text": "c", "ts": "1709629202.000000", "thread_ts": TS},
    ).events
    assert [event.thread_id for event in events] == [f"C1:{TS}", "C1", f"C1:{TS}"]


def section(kind, text):
    return {"type": f"rich_text_{kind}", "elements": [{"type": "text", "text": text}]}


@pytest.mark.parametrize(
    "message",
    [
        {"text": "&gt; I fly.\nI row."},
        {"text": "I row.\n&gt;&gt;&gt; I fly.\nI land."},
        {"text": "```I fly.\nI land.``` I row."},
        {"text": "I row.", "attachments": [{"text": "I fly."}]},
        {"blocks": [{"type": "rich_text", "elements": [section("quote", "I fly."), section("section", "I row.")]}]},
        {
            "subtype": "file_share",
            "text": "<@U1> uploaded a file: <https://example.com|a> and commented: I row.",
        },
    ],
)
def test_only_what_was_typed_is_own(read, message):
    assert own(read(message).event) == "I row."


def test_bots_are_machines_and_notices_are_left_out(read):
    outcome = read({"text": "Built.", "bot_id": "B1"}, {"text": "<@U1> joined", "subtype": "channel_join"})
    assert (outcome.event.role, outcome.skipped) == ("machine", {"system message": 1})


def test_file_tokens_are_removed(read):
    assert read({"text": "<https://example.com/a.png?t=xoxe-12-ab>"}).texts == ["https://example.com/a.png"]


def test_the_edit_log_gives_new_versions_and_withdrawals(read):
    later = {"ts": "1709629999.000000", "original": {"ts": TS, "text": "I fly."}}
    outcome = read(later | {"subtype": "message_changed", "text": "I row."}, later | {"subtype": "message_deleted"})
    assert (outcome.event.external_id, outcome.event.text) == (f"C1:{TS}", "I row.")
    assert outcome.withdrawn == [f"C1:{TS}"]


def test_the_owner_is_whoever_is_in_every_direct_conversation(tmp_path):
    direct = [{"id": "D1", "members": ["U1", "U2"]}, {"id": "D2", "members": ["U2", "U3"]}]
    write(tmp_path, LISTS | {"dms.json": json.dumps(direct), "D1/2024-03-05.json": day({"text": "Hi"})})
    assert KIND.suggest_owner(tmp_path) == ["u2"]
    assert Outcome(KIND, tmp_path / "D1/2024-03-05.json").event.title == "Ines Marsh, bo"


@pytest.mark.parametrize(
    ("folder", "events", "others"),
    [("houstondatavis", 964 + 61 + 6, 351), ("threads-2025", 13, 3), ("small-zip", 4, 1), ("dm-lists", 0, 0)],
)
def test_sample_counts(samples, folder, events, others):
    outcome = Outcome(KIND, samples / "slack" / folder)
    assert (len(outcome.events), outcome.problems) == (events, [])
    assert outcome.skipped.total() + len(outcome.withdrawn) == others


def test_a_member_is_known_by_name_and_address(tmp_path):
    users = [{"id": "U1", "name": "ines", "profile": {"real_name": "Ines Marsh", "email": "ines@example.com"}}]
    write(tmp_path, {"users.json": json.dumps(users), "boats/2024-03-05.json": day({"text": "Hi"})})
    assert KIND.display_names(tmp_path) == {"u1": "Ines Marsh"}
    for me in ("Ines@example.com", "ines marsh", "@ines"):
        assert KIND.resolve_owner(tmp_path, [me, "nobody"]) == ["u1"]
