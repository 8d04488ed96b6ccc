import json
import shutil
from datetime import UTC, datetime

import pytest

from memory_assets.sources.discord import KIND
from tests.sources.outcome import Outcome, own, write

NOON = datetime(2024, 3, 5, 12, tzinfo=UTC)
ID = (int(NOON.timestamp()) * 1000 - 1420070400000) << 22


def exported(*messages):
    usual = {"id": str(ID), "type": "Default", "content": "I row.", "author": {"id": "7", "name": "ines"}}
    channel = {"id": "5", "name": "boats"}
    return json.dumps({"guild": {}, "channel": channel, "messages": [usual | message for message in messages]})


def test_a_translated_package_without_an_account_is_all_the_owner_s(tmp_path):
    files = {
        "メッセージ/index.json": '{"5": "boats in Club"}',
        "メッセージ/c5/channel.json": '{"id": "5"}',
        "メッセージ/c5/messages.json": json.dumps([{"ID": ID, "Contents": "I row.\n>>> I fly.\nI land."}]),
    }
    shutil.make_archive(tmp_path / "package", "zip", write(tmp_path / "package", files))
    for root in (tmp_path / "package", tmp_path / "package.zip"):
        event = Outcome(KIND, root).event
        assert KIND.detect(root)
        assert (event.role, event.title, event.ts, own(event)) == ("owner", "boats in Club", NOON, "I row.")


@pytest.mark.parametrize(("delimiter", "encoding"), [(",", "utf-8-sig"), (";", "cp1252"), ("\t", "utf-16")])
def test_an_old_package_and_the_exporter_agree_on_a_message(tmp_path, delimiter, encoding):
    table = f'ID,Timestamp,Contents,Attachments\r\n{ID},,"Café\r\nnow",\r\n\r\n'.replace(",", delimiter)
    files = {
        "5/messages.csv": table.encode(encoding),
        "b.json": exported({"content": "Café\nnow"}).encode(encoding),
    }
    events = Outcome(KIND, write(tmp_path, files)).events
    assert [(e.external_id, e.thread_id, e.text, e.ts) for e in events] == [(str(ID), "5", "Café\nnow", NOON)] * 2


def test_columns_may_be_in_any_order_and_case(tmp_path):
    write(tmp_path, {"5/messages.csv": f"My messages\ncontents;id\nI row.;{ID}\n"})
    assert Outcome(KIND, tmp_path).event.external_id == str(ID)


def test_an_id_that_a_spreadsheet_rounded_is_reported(tmp_path):
    write(tmp_path, {"5/messages.csv": f"ID,Contents\n1.21E+18,Lost\n{ID},Kept\n"})
    outcome = Outcome(KIND, tmp_path)
    assert (outcome.texts, [problem.line for problem in outcome.problems]) == (["Kept"], [2])


def test_the_exporter_s_bots_notices_and_embeds_are_not_a_person_s_words(tmp_path):
    bot = {"author": {"id": "8", "isBot": True}}
    write(tmp_path, {"a.json": exported({"embeds": [{"description": "I fly."}]}, bot, {"type": "Call"})})
    outcome = Outcome(KIND, tmp_path)
    assert [(e.author, e.role, e.text) for e in outcome.events] == [
        ("7", None, "I row."),
        ("8", "machine", "I row."),
    ]
    assert (outcome.skipped, KIND.suggest_owner(tmp_path)) == ({"system message": 1}, ["7"])


@pytest.mark.parametrize(
    ("ending", "cause"), [(', {"id": "1', "cut off"), ("," + "[" * 10**5, "nesting limit")], ids=str.__len__
)
def test_a_damaged_export_keeps_the_messages_before_the_damage(tmp_path, ending, cause):
    outcome = Outcome(KIND, write(tmp_path, {"a.json": exported({})[:-2] + ending}))
    assert outcome.texts == ["I row."]
    assert cause in outcome.problems[0].cause


@pytest.mark.parametrize("folder", ["package-json-made", "package-csv-made"])
def test_the_sample_packages(samples, folder):
    outcome = Outcome(KIND, samples / "discord" / folder)
    assert [event.role for event in outcome.events] == ["owner"] * 3
    assert outcome.skipped == {"no text": 1, "empty channel": 1}
    assert not any("Oslo" in own(event) for event in outcome.events)


def test_the_sample_exports(samples):
    outcome = Outcome(KIND, samples / "discord/chat-exporter")
    assert (len(outcome.events), outcome.skipped) == (7, {"system message": 1})
    assert sum(event.author == "1" * 18 for event in outcome.events) == 4


@pytest.mark.parametrize("indent", [None, 2])
def test_a_damaged_message_costs_only_itself(tmp_path, indent):
    document = json.loads(exported({"content": "One"}, {"content": "Two"}, {"content": "Three"})) | {"messageCount": 3}
    outcome = Outcome(KIND, write(tmp_path, {"a.json": json.dumps(document, indent=indent).replace('"Two"', "Two")}))
    assert (outcome.texts, len(outcome.problems)) == (["One", "Three"], 1)


def test_an_export_larger_than_the_window_is_read_whole(tmp_path):
    outcome = Outcome(KIND, write(tmp_path, {"a.json": exported(*[{"content": "I row. " * 100}] * 1000)}))
    assert (len(outcome.events), outcome.problems) == (1000, [])


def test_people_are_known_by_name_unless_two_share_it(tmp_path):
    write(tmp_path, {"a.json": exported({}, {"author": {"id": "8", "name": "bo", "nickname": "Ines"}})})
    assert KIND.display_names(tmp_path) == {"7": "ines", "8": "Ines"}
    assert (KIND.resolve_owner(tmp_path, ["@Bo"]), KIND.resolve_owner(tmp_path, ["ines"])) == (["8"], [])
