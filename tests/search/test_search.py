"""What a query finds, on one home with the real model."""

import io
import json
from datetime import date

import pytest

from memory_assets.errors import InvalidInputError
from tests.homes import ScratchHome

FILLER = "\n\n".join(f"Paragraph {n} is about the weather on the allotment. " * 4 for n in range(12))
WRITTEN = {
    "snake": "The bug is in parse_retry_after, which drops the header.",
    "decoy": "After you parse the log, retry. Retry the parse after a while, and parse after every retry.",
    "camel": "Rename fetchInvoiceTotals before the release.",
    "path": "See src/billing/ledger.py for the rounding.",
    "accent": "Lunch at the Café Zürich with Søren.",
    "decomposed": "She sent her re\u0301sume\u0301 on Friday.",
    "japanese": "来週は東京タワーに行きます。",
    "chinese": "我们明天去北京开会。",
    "korean": "저는 한국어를 공부합니다.",
    "plus": "The engine is written in C++ throughout.",
    "flag": "Always pass --dry-run first.",
    "dog": "Our beagle chewed the sofa again.",
    "markup": "Print [bold red]quince[/] <b>as is</b> \x1b[2J please.",
}


@pytest.fixture(scope="module")
def filled(tmp_path_factory):
    home = ScratchHome(tmp_path_factory.mktemp("search"))
    for name, text in WRITTEN.items():
        home.say(text, id=name)
    home.say(f"Gooseberry first. {FILLER} Gooseberry last.", id="long")
    home.say("The kiln needs a new element.", id="work", workspace="/code/pottery")
    chat = {"channel": "message", "role": "other", "file": "chat.jsonl"}
    home.say("Which instrument did you take up?", id="asked", thread="music", author="Tove", **chat)
    home.say("The cello, since spring.", id="answer", thread="music", author="Ilse O'Hara", **chat)
    for name, author, day in (("tove", "Tove", "2024-05-07"), ("ilse", "Ilse O'Hara", "2025-09-02")):
        home.say("I booked the ferry to the island.", id=name, author=author, ts=f"{day}T10:00:00Z", **chat)
    home.note("garden/Compost.md", f"# Heap\n\n{FILLER}\n\nTurn it weekly.\nAdd comfrey leaves.\n")
    skill = home.folder / "skills" / "release" / "SKILL.md"
    skill.parent.mkdir(parents=True)
    skill.write_text("---\nname: release\ndescription: Cut a release\n---\nTag it, then write the changelog.\n")
    home.memory.add("skills", skill.parent.parent)
    home.run_stages("embeddings")
    return home


def found(home, query, **options):
    return [hit.external_id for hit in home.memory.search(query, **options).hits]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("parse_retry_after", "snake"),
        ("where is parse_retry_after() broken?", "snake"),
        ("fetchInvoiceTotals", "camel"),
        ("invoice totals", "camel"),
        ("billing/ledger.py", "path"),
        ("cafe zurich", "accent"),
        ("résumé", "decomposed"),
        ("東京", "japanese"),
        ("北京", "chinese"),
        ("한국어", "korean"),
        ("c++", "plus"),
        ("--dry-run", "flag"),
    ],
)
def test_identifiers_paths_accents_and_other_scripts_are_found_and_highlighted(filled, query, expected):
    best = filled.memory.search(query).hits[0]
    assert best.external_id == expected
    assert best.highlights


def test_meaning_finds_what_shares_no_word(filled):
    result = filled.memory.search("pet dog")
    assert result.hits[0].external_id == "dog"
    assert (result.vectors_incomplete, result.notice) == (False, None)


def test_a_query_in_quotes_finds_only_that_phrase(filled):
    assert found(filled, '"parse the log"') == ["decoy"]
    assert found(filled, '"log the parse"') == []


@pytest.mark.parametrize(
    "stray", ['"', "'", "(", "AND OR NOT", "\\", "*:^~", "') or 1=1 --", "\0", "\udcff", '""', "x" * 9000, "😀"]
)
def test_stray_punctuation_is_no_syntax(filled, stray):
    assert "dog" in found(filled, f"beagle {stray}", k=3)
    assert found(filled, stray, author=f"{stray}#", source=stray, scope=stray) == []
    assert len(found(filled, stray)) <= 10


def test_an_answer_is_found_by_its_question(filled):
    assert set(found(filled, "which instrument", k=2)) == {"asked", "answer"}


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("Tove's ferry", "tove"),
        ("what ferry did ilse book", "ilse"),
        ("the ferry in May 2024", "tove"),
        ("the ferry on 1 September 2025", "ilse"),
    ],
)
def test_a_named_author_or_date_decides_between_equal_messages(filled, query, expected):
    assert found(filled, query)[0] == expected


def test_a_long_message_is_one_hit(filled):
    assert found(filled, "gooseberry").count("long") == 1


def test_a_document_is_located_at_the_matching_line(filled):
    hit = filled.memory.search("comfrey").hits[0]
    path, _, line = hit.locator.rpartition(":")
    assert (hit.kind, path) == ("document", str(filled.vault / "garden" / "Compost.md"))
    assert (filled.vault / path).read_text().split("\n")[int(line) - 1] == "Add comfrey leaves."
    assert [hit.snippet[start:end] for start, end in hit.highlights] == ["comfrey"]


def test_notes_and_skills_are_found_by_name(filled):
    assert found(filled, "compost")[0] == "garden/Compost.md"
    assert [hit.title for hit in filled.memory.search("release", kinds="skill").hits] == ["release"]


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"author": "o'hara"}, {"ilse"}),
        ({"author": "me"}, {"work"}),
        ({"scope": "pottery"}, {"work"}),
        ({"scope": "workspace:pottery"}, {"work"}),
        ({"since": date(2024, 5, 7), "until": date(2024, 5, 7)}, {"tove"}),
        ({"scope": "workspaces/Pottery"}, {"work"}),
        ({"scope": "no' such"}, set()),
        ({"since": "May 2024", "until": "May 2024"}, {"tove"}),
        ({"since": "7d", "until": "2025-09-08"}, {"ilse"}),
        ({"since": date(2024, 5, 8)}, {"ilse", "work"}),
        ({"source": "jsonl"}, {"tove", "ilse", "work"}),
        ({"source": "obsidian"}, set()),
        ({"kinds": ["document", "skill"]}, set()),
    ],
)
def test_filters_limit_the_hits(filled, options, expected):
    assert set(found(filled, "ferry kiln", **options)) & {"tove", "ilse", "work"} == expected


def test_an_answer_does_not_slip_past_a_filter(filled):
    assert "answer" not in found(filled, "which instrument", author="Tove")


@pytest.mark.parametrize(
    "options",
    [
        {"k": 0},
        {"kinds": "mail"},
        {"audience": "agents"},
        {"since": "lunch"},
        {"since": date(2025, 1, 1), "until": date(2024, 1, 1)},
    ],
)
def test_a_bad_option_is_refused(filled, options):
    with pytest.raises(InvalidInputError):
        filled.memory.search("ferry", **options)


def test_the_command_answers_each_line_of_its_input(filled, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO("beagle\n\n北京\n".encode())))
    answers = filled.cli("search", "-", "-k", 1, "--kind", "event", "--json").rows
    assert [(a["query"], [hit["external_id"] for hit in a["hits"]]) for a in answers] == [
        ("beagle", ["dog"]),
        ("", []),
        ("北京", ["chinese"]),
    ]
    assert {"kind", "id", "external_id", "text", "score", "locator"} <= answers[0]["hits"][0].keys()
    assert json.dumps(answers[0]["hits"][0]["highlights"]) == "[[4, 10]]"


def test_the_command_prints_text_as_text(filled):
    shown = filled.cli("search", "quince", "-k", 1).out
    assert "[bold red]quince[/] <b>as is</b>" in shown
    assert "\x1b" not in shown
    assert "events.jsonl:13" in shown
