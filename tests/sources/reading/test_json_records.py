import io
import json

import pytest

from memory_assets.models import Problem
from memory_assets.sources.reading import limits
from memory_assets.sources.reading.json_records import json_records

VALUES = [{"text": "Café “open” – 5 €"}, {"text": "two\nlines"}]
LINES = "".join(json.dumps(value, ensure_ascii=False) + "\n" for value in VALUES)


def read(data):
    records = list(json_records(io.BytesIO(data if isinstance(data, bytes) else data.encode())))
    problems = [record for record in records if isinstance(record, Problem)]
    return [record.value for record in records if record not in problems], problems


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"])
@pytest.mark.parametrize(
    "text",
    [
        LINES,
        LINES.rstrip(),
        LINES.replace("\n", "\r\n"),
        LINES.replace("\n", "\r"),
        LINES.replace("\n", "\n\n"),
        LINES.replace("\n", ""),
        json.dumps(VALUES, ensure_ascii=False),
        json.dumps(VALUES, ensure_ascii=False, indent=2),
        "\n".join(json.dumps(value, indent=2) for value in VALUES),
    ],
)
def test_every_way_of_saving_gives_the_same_values(text, encoding):
    assert read(text.encode(encoding)) == (VALUES, [])


def test_a_line_separator_inside_a_string_ends_no_line():
    assert read('{"a": "x\u2028y"}\n') == ([{"a": "x\u2028y"}], [])


@pytest.mark.parametrize("layout", ["{}\n", "[{}]"])
def test_lone_surrogates_are_replaced_and_pairs_kept(layout):
    assert read(layout.format(r'{"a": "\ud83d \ud83d\ude00 \ude00"}')) == ([{"a": "\ufffd 😀 \ufffd"}], [])


def test_a_half_written_line_is_reported_and_read_once_it_is_complete():
    values, [problem] = read(LINES[:-8])
    assert (values, problem.line) == (VALUES[:1], 2)
    assert "half-written" in problem.cause


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ('{"a": 1}\n{"a": private\n{"a": 2}\n', 2),
        ('[{"a": 1}, {"a": private, "b": "}"}, {"a": 2}]', 1),
        ('[\n  {"a": 1},\n  {"a": "private,\n  {"a": 2}\n]', 3),
    ],
)
def test_damage_costs_one_record_and_is_not_quoted(text, line):
    values, [problem] = read(text)
    assert (values, problem.line) == ([{"a": 1}, {"a": 2}], line)
    assert "private" not in problem.cause


def test_a_truncated_array_keeps_what_came_before():
    values, [problem] = read(json.dumps(VALUES)[:-9])
    assert values == VALUES[:1]
    assert "cut off" in problem.cause


def test_a_large_array_is_streamed_with_its_line_numbers():
    values = [{"n": number, "text": "é" * (number % 700)} for number in range(3000)]
    stream = io.BytesIO(json.dumps(values, indent=1).encode())
    records = json_records(stream)
    first = next(records)
    assert stream.tell() < len(stream.getvalue()) / 10
    assert [first, *records] == [(2 + 4 * number, value) for number, value in enumerate(values)]


def test_limits_are_named_and_the_next_line_is_still_read(monkeypatch):
    monkeypatch.setattr(limits, "MAX_RECORD_BYTES", 100_000)
    deep = '{"a":' + "[" * 9000 + "]" * 9000 + "}"
    values, (large, nested) = read(f'{{"a": "{"x" * 700_000}"}}\n{deep}\n{{"a": 1}}\n')
    assert values == [{"a": 1}]
    assert "record size limit" in large.cause
    assert "nesting limit" in nested.cause
    assert "record size limit" in read(f'[{{"a": "{"x" * 700_000}"}}]')[1][0].cause


def test_nesting_up_to_the_limit_is_read():
    depth = limits.MAX_NESTING - 1
    assert read('[{"a":' + "[" * depth + "]" * depth + "}]")[1] == []
