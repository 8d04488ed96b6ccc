"""The formats that need real files give the same events from a zip."""

import os
import shutil
import sqlite3
from contextlib import closing

import pytest

from memory_assets.sources import detect_kinds, obsidian
from tests.sources import test_imessage
from tests.sources.agents.invented import cursor_composer, save_cursor_state, save_zip
from tests.sources.outcome import Outcome, write

MARCH = 1_709_640_000


def vault(folder):
    files = {
        ".obsidian/templates.json": '{"folder": "Forms"}',
        "Forms/Day.md": "I fly.",
        "Life/Bees.md": "I keep bees.",
        "Clippings/Oars.md": "I row.",
    }
    for name in write(folder, files).rglob("*.md"):
        os.utime(name, (MARCH, MARCH))


def messages(folder):
    with closing(sqlite3.connect(folder / "chat.db")) as connection, connection:
        connection.executescript(test_imessage.SCHEMA)
        connection.execute("insert into message (guid, text, is_from_me) values ('g', 'I row.', 1)")


def chats(folder):
    (folder / "globalStorage").mkdir()
    save_cursor_state(folder / "globalStorage/state.vscdb", cursor_composer("c", {"type": 1, "text": "Use tabs."}))


@pytest.mark.parametrize("wrapped", [True, False])
@pytest.mark.parametrize(("name", "fill"), [("obsidian", vault), ("imessage", messages), ("cursor", chats)])
def test_a_zip_gives_the_events_of_its_folder(tmp_path, name, fill, wrapped):
    folder = tmp_path / "mine"
    folder.mkdir()
    fill(folder)
    shutil.make_archive(folder, "zip", *((tmp_path, "mine") if wrapped else (folder,)))
    (kind,) = detect_kinds(tmp_path / "mine.zip")
    assert kind.name == name
    assert Outcome(kind, tmp_path / "mine.zip").events == Outcome(kind, folder).events != []


def test_an_export_with_an_attached_note_is_no_vault(tmp_path):
    members = {"conversations.json": '[{"chat_messages": []}]', "users.json": "[]", "upload.md": "I fly."}
    assert [kind.name for kind in detect_kinds(save_zip(tmp_path / "a.zip", members))] == ["claude-ai"]


def test_a_member_that_cannot_be_unpacked_is_named_and_the_rest_is_read(tmp_path):
    outcome = Outcome(obsidian.KIND, save_zip(tmp_path / "a.zip", {"../out.md": "I fly.", "in.md": "I row."}))
    assert outcome.texts == ["I row."]
    assert [problem.cause for problem in outcome.problems] == ["../out.md: Its path leads out of the zip."]
