"""A program written against a release keeps working. Never save a released surface again: add one for each release."""

import json
from pathlib import Path

import pytest

from tests.compatibility.surface import REQUIRED, surface


@pytest.fixture(scope="module")
def today(tmp_path_factory):
    return surface(tmp_path_factory.mktemp("home"))


@pytest.fixture(params=sorted(Path(__file__).parent.glob("format-*")), ids=lambda path: path.name)
def released(request):
    return json.loads((request.param / "surface.json").read_text())


def test_every_released_name_is_still_there(released, today):
    assert sorted(released.keys() - today.keys()) == []


def test_places_defaults_and_column_types_are_as_released(released, today):
    promised = {name: value for name, value in released.items() if value not in (REQUIRED, "")}
    assert {name: today.get(name) for name in promised} == promised


def test_nothing_released_needs_an_input_that_it_did_not(released, today):
    required = [name for name, value in today.items() if value == REQUIRED and name.split(" <- ")[0] in released]
    assert [name for name in required if released.get(name) != REQUIRED] == []
