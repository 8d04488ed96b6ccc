"""Homes made by released versions, from the example data. Never make these again: add one for each new format."""

import zipfile
from pathlib import Path

import pytest

from tests.homes import ScratchHome

MEMORIES = {
    ("user", "I prefer short answers with the code first."),
    ("user", "I live in Falmouth, Cornwall."),
    ("user", "I take the ferry to work."),
    ("private", "I am allergic to walnuts."),
    ("workspace:tidewatch", "We use uv in this repo, not pip."),
}


@pytest.mark.parametrize("released", sorted(Path(__file__).parent.glob("format-*")), ids=lambda path: path.name)
def test_a_released_home_opens_whole_and_can_be_derived_again(released, tmp_path):
    with zipfile.ZipFile(released / "home.zip") as archive:
        archive.extractall(tmp_path / "home")
    home = ScratchHome(tmp_path)
    assert home.column("select count(*) from events") == [26]
    assert home.column("select count(*) from decisions") == [8]

    with home.store.write() as db:
        db.execute("insert into dirty (asset, day) select distinct 'raw_events', day from event_log")
    home.run_stages()
    assert {(memory.scope, memory.text) for memory in home.memory.memories()} == MEMORIES
    assert home.find("greyhound").status == "rejected"
    assert "I like maps." in home.pending()
    assert home.memory.why(home.find("Falmouth").id).evidence[0].locator == "/home/ines/vault/About me.md:6"
    assert "Cornwall" in home.published()

    home.say("My locker code is zebra.")
    home.run_stages("raw_events")
    assert home.column("select text from events where text like '%zebra%'") == []
