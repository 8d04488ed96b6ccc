"""The prompts that ship, and the ways to add or replace one."""

import os
import subprocess
import sys

import pytest

from memory_assets.extraction.memory_types import load_types


@pytest.mark.parametrize("kind", load_types().values(), ids=lambda kind: kind.name)
def test_every_prompt_shows_what_to_find_and_what_to_leave(kind):
    assert {bool(example.memory_entry) for example in kind.examples} == {True, False}
    assert len(kind.examples) == kind.instructions.count('\n- "')


def test_an_override_keeps_what_it_does_not_state_and_the_highest_version_wins(tmp_path):
    (tmp_path / "decision-extraction-v1.prompt.md").write_bytes(b"\xef\xbb\xbfFind choices.\r\n")
    (tmp_path / "summary-v1.prompt.md").write_text("Not a type.")
    for version in (9, 10):
        (tmp_path / f"facts-v{version}.prompt.md").write_text("---\r\nanalysis_type: fact\r\n---\r\nFind facts.")
    shipped, types = load_types(), load_types(tmp_path)
    assert (types["decision"].instructions, types["decision"].schema) == ("Find choices.", shipped["decision"].schema)
    assert types["fact"].prompt == "facts-v10"
    assert {name for name in types if types[name].digest != shipped[name].digest} == {"decision", "fact"}


def test_an_installed_package_adds_a_type(tmp_path):
    (tmp_path / "hobbies.py").write_text(
        "from memory_assets.extraction import MemoryType\nHOBBY = MemoryType('hobby', 'Find hobbies.')"
    )
    (info := tmp_path / "hobbies-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: hobbies\nVersion: 1")
    (info / "entry_points.txt").write_text("[memory_assets.types]\nhobby = hobbies:HOBBY")
    code = "from memory_assets.extraction.memory_types import load_types; print(load_types()['hobby'].prompt)"
    found = subprocess.check_output([sys.executable, "-c", code], env=os.environ | {"PYTHONPATH": str(tmp_path)})
    assert found.strip() == b"hobbies:HOBBY"
