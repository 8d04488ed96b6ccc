"""A stream of JSON values from lines, an array or indented objects. A damaged record costs only itself."""

import json
import re
from collections.abc import Iterator
from itertools import count
from typing import IO, Any, NamedTuple

import orjson

from memory_assets.errors import InvalidInputError
from memory_assets.models import Problem
from memory_assets.sources.reading import limits
from memory_assets.sources.reading.failures import problem
from memory_assets.sources.reading.text import clean, decode, is_line_based, peek, text_stream

_DECODER = json.JSONDecoder(strict=False)
_CHUNK = 256 * 1024
_INDENT_KEPT = 80
_GAP = re.compile(r"[\s,\ufeff\x1a\x1e]*")
_DOCUMENT = re.compile(r"\s*(?:\[\s*(?:[{\]]|$)|\{[ \t]*\n\s*\")")
_LONE_SURROGATE = re.compile(r"\\u[dD](?:[89abAB]..(?!\\u[dD][c-fC-F])|(?<!\\u[dD][89abAB]..\\u[dD])[c-fC-F])")
_STRING_OR_BRACKET = re.compile(r'"(?:[^"\\\n]++|\\.)*+"?|[\[\]{}]')


class JsonRecord(NamedTuple):
    line: int
    value: Any


def json_records(stream: IO[bytes]) -> Iterator[JsonRecord | Problem]:
    """Each value of a JSON Lines file, or each element of an array, with the line where it starts.

    A last line with no line ending that does not parse is reported, and left for the next pass.
    """
    head = peek(stream)
    if _DOCUMENT.match(decode(head)):
        return _document(text_stream(stream))
    return _lines(stream if is_line_based(head) else text_stream(stream))


def records_under(stream: IO[bytes], key: str) -> Iterator[JsonRecord | Problem]:
    """The object, or the elements of the array, under the first such key of a document too large to hold."""
    opening = re.compile(rf'(?<!\\)"{re.escape(key)}"\s*:\s*(?=[\[{{])')
    source, text, line = text_stream(stream), "", 1
    while more := source.read(_CHUNK):
        line += text[:-_INDENT_KEPT].count("\n")
        text = text[-_INDENT_KEPT:] + more
        if found := opening.search(text):
            line += text.count("\n", 0, found.end())
            return _document(source, text[found.end() :], line, one_value=True)
    return iter(())


def parse_json(data: bytes | str) -> Any:
    """One whole JSON value, in any encoding. Raises `InvalidInputError`."""
    if len(data) > limits.MAX_RECORD_BYTES:
        raise limits.record_too_large()
    try:
        return orjson.loads(data)
    except orjson.JSONDecodeError:
        text = decode(data) if isinstance(data, bytes) else clean(data)
    try:
        return _value_at(text.strip(), 0)[0]
    except ValueError:
        raise _damaged() from None


def _damaged() -> InvalidInputError:
    return InvalidInputError("A record is not valid JSON.", "Repair or remove it, or export the file again.")


def _unfinished() -> InvalidInputError:
    return InvalidInputError(
        "The last line is half-written or not valid JSON.", "The next sync reads it once it is complete."
    )


def _value_at(text: str, start: int) -> tuple[Any, int]:
    """The lenient parser, for what orjson refuses: NaN, raw tabs, lone surrogates, text after the value."""
    try:
        value, end = _DECODER.raw_decode(text, start)
        return (_mended(value) if _LONE_SURROGATE.search(text, start, end) else value), end
    except RecursionError:
        raise limits.nested_too_deeply() from None


def _mended(value: Any) -> Any:
    text = json.dumps(value, ensure_ascii=False)
    return _DECODER.decode(clean(text))


def _lines(stream: IO[Any]) -> Iterator[JsonRecord | Problem]:
    for number in count(1):
        line = stream.readline(limits.MAX_RECORD_BYTES)
        if not line:
            return
        if len(line) == limits.MAX_RECORD_BYTES and not _ended(line):
            while line and not _ended(line):
                line = stream.readline(_CHUNK)
            yield problem(limits.record_too_large(), number)
            continue
        try:
            value = orjson.loads(line)
        except orjson.JSONDecodeError:
            yield from _unusual_line(line, number)
        else:
            yield JsonRecord(number, value)


def _ended(line: bytes | str) -> bool:
    return line[-1:] in (b"\n", "\n")


def _unusual_line(line: bytes | str, number: int) -> Iterator[JsonRecord | Problem]:
    text = decode(line.replace(b"\0", b"")) if isinstance(line, bytes) else line
    position = 0
    while (position := _after_gap(text, position)) < len(text):
        try:
            value, position = _value_at(text, position)
        except InvalidInputError as error:
            yield problem(error, number)
            return
        except ValueError:
            yield problem(_damaged() if _ended(line) else _unfinished(), number)
            return
        if not isinstance(value, dict | list):
            yield problem(_damaged(), number)
            return
        yield JsonRecord(number, value)


def _after_gap(text: str, position: int) -> int:
    gap = _GAP.match(text, position)
    return gap.end() if gap else position


def _document(
    stream: IO[str], text: str = "", line: int = 1, *, one_value: bool = False
) -> Iterator[JsonRecord | Problem]:
    """Values through a sliding window, which unlike an event parser knows its line and survives damage."""
    position = 0
    in_array = exhausted = False

    def advance(to: int) -> None:
        nonlocal position, line
        line += text.count("\n", position, to)
        position = to

    def read_more() -> None:
        nonlocal text, position, exhausted
        more = stream.read(max(_CHUNK, len(text) - position))
        start = max(0, position - _INDENT_KEPT)
        text, position, exhausted = text[start:] + more, position - start, not more

    while True:
        advance(_after_gap(text, position))
        if position == len(text):
            if exhausted:
                break
            read_more()
        elif text[position] == ("]" if in_array else "["):
            in_array = not in_array
            advance(position + 1)
            if one_value and not in_array:
                return
        else:
            outcome: JsonRecord | Problem
            end: int | None
            try:
                value, end = _value_at(text, position)
                outcome = JsonRecord(line, value)
            except (ValueError, InvalidInputError) as error:
                outcome = problem(error if isinstance(error, InvalidInputError) else _damaged(), line)
                end = None if _ran_out(error, text) and not exhausted else _end_of_damage(text, position)
                if end is None and exhausted and isinstance(error, InvalidInputError):
                    yield outcome
            if end is not None and (end < len(text) or exhausted):
                yield outcome
                advance(end)
                if one_value and not in_array:
                    return
            elif exhausted:
                in_array = True
                break
            elif len(text) - position >= limits.MAX_RECORD_BYTES:
                refusal = limits.record_too_large()
                yield Problem(cause=f"{refusal.cause} The rest is not read.", remedy=refusal.remedy, line=line)
                return
            else:
                read_more()
    if in_array:
        yield Problem(
            cause="The JSON is cut off or damaged from here on.",
            remedy="Let the download finish, or export the file again.",
            line=line,
        )


def _ran_out(error: Exception, text: str) -> bool:
    """Whether the parser stopped only because the window ends inside the value."""
    return isinstance(error, json.JSONDecodeError) and (
        error.pos > len(text) - 16 or error.msg.startswith("Unterminated string")
    )


def _end_of_damage(text: str, start: int) -> int | None:
    """Where the next value starts at the same indentation, else where the brackets of this one close."""
    if text[start] not in "[{":
        following = text.find("{", start)
        return len(text) if following < 0 else following
    indent = text[text.rfind("\n", 0, start) + 1 : start]
    if not indent.strip() and (following := text.find(f"\n{indent}{{", start)) >= 0:
        return following
    depth = 0
    for token in _STRING_OR_BRACKET.finditer(text, start):
        depth += (token[0] in "[{") - (token[0] in "]}")
        if depth == 0:
            return token.end()
    return None
