import pytest

from memory_assets.extraction.local.names import find_entities, introductions


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("My brother Tom lives in Leeds.", {"Tom": "person", "Leeds": "place"}),
        ("Oyelaran is our tech lead.", {"Oyelaran": "person"}),
        ("Ask Dr. Żak first.", {"Dr. Żak": "person"}),
        ("I work as a welder at Harrow & Finch.", {"Harrow & Finch": "organisation"}),
        ("I'm a tester at [[brightwell]].", {"brightwell": "organisation"}),
        ("I work at Stripe.", {"Stripe": "organisation"}),
        ("i live in lisbon", {"lisbon": "place"}),
        ("Georgia is my niece.", {"Georgia": "person"}),
        ("I grew up in Georgia.", {"Georgia": "place"}),
        ("I live in Phoenix.", {"Phoenix": "place"}),
        ("I live in Phoenix and Rust pays my rent.", {"Phoenix": "place"}),
        ("I moved to Phoenix in March.", {"Phoenix": "place"}),
        ("My sister Ruby is a vet.", {"Ruby": "person"}),
    ],
)
def test_names_are_flagged_with_their_kind(text, names):
    entities = find_entities(text)
    assert {entity.name: entity.kind for entity in entities} == names
    assert not any(entity.readings for entity in entities)


@pytest.mark.parametrize(
    ("text", "readings"),
    [
        ("My shift at Providence starts early.", ("an organisation", "a place")),
        ("I miss Jordan.", ("a person", "a place")),
    ],
)
def test_an_ambiguous_name_lists_its_readings(text, readings):
    assert [entity.readings for entity in find_entities(text)] == [readings]


@pytest.mark.parametrize(
    "text",
    [
        "We use Django, Redis and Zustand on GitHub Actions.",
        "We moved to Postgres in March.",
        "We moved to Turborepo.",
        "I'm good at Haskell.",
        "Look at Makefile first.",
        "Biome is our linter.",
        "I'm a beginner at Rust.",
        "I am an expert at Gleam.",
        "We use Phoenix for the admin.",
        "The backend is written in Phoenix.",
        "I prefer Phoenix over Rails.",
        "I know Elixir and Phoenix well.",
        "I maintain a Phoenix app.",
        "We are migrating the theme to Denver.",
        "Our runners are on Sydney 2.1.",
        "Run `Paris --help` on Monday.",
        "Always answer in English.",
        "",
    ],
)
def test_tools_languages_and_dates_are_not_names(text):
    assert find_entities(text) == ()


@pytest.mark.parametrize(
    ("text", "people"),
    [
        ("Lunch with my aunt Vera today.", [("Vera", "my aunt")]),
        ("I rang Vera, my aunt.", [("Vera", "my aunt")]),
        ("Jo is my wife, Al is my son", []),
        ("I went with my wife, Al and Jo.", []),
        ("I invited Al, my wife, and Jo.", []),
        ("I gave my son Lego.", []),
        ("Goodbye, my friend.", []),
        ("I saw my brother Tom's boat.", []),
        ("I see my dentist Tuesday.", []),
    ],
)
def test_a_relation_is_never_pinned_on_the_wrong_name(text, people):
    assert [(found.name, found.relation) for found in introductions(text)] == people
