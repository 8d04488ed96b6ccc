"""Dates in queries, passages and snippets."""

from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memory_assets.search.dates import find_period
from memory_assets.search.index.rows import PASSAGE_CHARS, split
from memory_assets.search.snippets import WIDTH, snippet

WEDNESDAY = date(2026, 3, 11)


@pytest.mark.parametrize(
    ("query", "first", "last"),
    [
        ("the move in May 2023?", "2023-05-01", "2023-05-31"),
        ("on 3rd of Feb, 2024", "2024-02-03", "2024-02-03"),
        ("October 13, 2023", "2023-10-13", "2023-10-13"),
        ("notes of 2024-02-29.", "2024-02-29", "2024-02-29"),
        ("winter 2022", "2022-12-01", "2023-02-28"),
        ("trips in 2021", "2021-01-01", "2021-12-31"),
        ("in January", "2026-01-01", "2026-01-31"),
        ("yesterday", "2026-03-10", "2026-03-10"),
        ("Last week", "2026-03-02", "2026-03-08"),
        ("this month", "2026-03-01", "2026-03-31"),
        ("two months ago", "2026-01-01", "2026-01-31"),
        ("the past 10 days", "2026-03-01", "2026-03-11"),
        ("last Wednesday", "2026-03-04", "2026-03-04"),
    ],
)
def test_a_period_is_read(query, first, last):
    assert find_period(query, WEDNESDAY).ranges[0] == (date.fromisoformat(first), date.fromisoformat(last))


@pytest.mark.parametrize("query", ["we may march on", "port 2000", "CVE-2021-12", "2023-13-45", "today.md"])
def test_other_words_and_numbers_are_no_period(query):
    assert find_period(query, WEDNESDAY) is None


@given(st.lists(st.sampled_from(["\n", "\n\n", "# Title", " ", "word. ", "語" * 300, "x" * 700]), max_size=40))
def test_passages_lose_nothing_and_know_their_line(pieces):
    text = "".join(pieces)
    passages = list(split(text))
    assert "".join("".join(passage for _, passage in passages).split()) == "".join(text.split())
    for line, passage in passages:
        assert len(passage) <= PASSAGE_CHARS
        assert passage.split("\n")[0] in text.split("\n")[line]


def test_a_snippet_shows_where_most_words_meet():
    text = "A kettle. " + "Nothing here. " * 40 + "😀 Descaling the Kettles\nwith vinegar. " + "More. " * 60
    shown, ranges = snippet(text, ["kettle", "descale"])
    assert [shown[start:end] for start, end in ranges] == ["Descaling", "Kettles"]
    assert shown[0] == shown[-1] == "…"
    assert len(shown) <= WIDTH + 2
