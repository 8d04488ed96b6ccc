"""Opt-in tests of a real model. Each field of `[extraction]` comes from a variable: MEMORY_TEST_MODEL and so on.

MEMORY_TEST_MODEL=qwen3 MEMORY_TEST_BASE_URL=http://localhost:11434/v1 pytest tests/extraction/test_real_model.py
"""

import os

import pytest
import tomlkit

from memory_assets.config import ExtractionSettings
from memory_assets.extraction import MemoryExtractor, Profile
from memory_assets.extraction.memory_types import load_types
from tests.homes import ScratchHome

SETTINGS = {"provider": "openai"} | {
    field: value
    for field in ExtractionSettings.model_fields
    if (value := os.environ.get(f"MEMORY_TEST_{field.upper()}"))
}
EXAMPLES = [
    pytest.param(kind.name, example, id=f"{kind.name}-{number}")
    for kind in load_types().values()
    for number, example in enumerate(kind.examples, 1)
]

pytestmark = pytest.mark.skipif("model" not in SETTINGS, reason="set MEMORY_TEST_MODEL to test a real model")


@pytest.mark.parametrize(("kind", "example"), EXAMPLES)
def test_the_model_follows_a_worked_example(kind, example):
    extractor = MemoryExtractor(**dict(Profile.from_settings(ExtractionSettings(**SETTINGS))))
    result = extractor.extract([{"role": "user", "content": example.text, "ts": "2030-03-04T12:00:00Z"}], types=[kind])
    assert result.status != "failed", result.errors
    assert bool(result.memories) == bool(example.memory_entry)


def test_a_sync_stores_only_verbatim_quotes_and_pays_once(tmp_path):
    home = ScratchHome(tmp_path)
    home.configure(tomlkit.dumps({"extraction": SETTINGS}))
    home.say("Fix the chart. I live in Leeds, by the way.", "Why does the build fail?")
    assert home.cli("sync").code == 0
    runs = home.column("select id from analysis_runs where output_tokens > 0 order by id")
    assert len(runs) == 3, "one call for each of the two chunks, and one for their day"
    assert all(home.column("select contains(text, quote) from facets join events on events.id = event_id"))
    assert home.cli("sync").code == 0
    assert home.column("select id from analysis_runs where output_tokens > 0 order by id") == runs
