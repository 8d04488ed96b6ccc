"""Submitted is not authored: tells a person's own prose from the quotes, code and pastes around it."""

import re
from collections.abc import Iterable
from itertools import groupby

from memory_assets.models import Span, SpanKind
from memory_assets.sources.reading.pastes import BLANK, handed_over, pasted_lines
from memory_assets.sources.reading.wrappers import elements, marked_blocks

_FENCE = re.compile(r"\s*(?:[-*] )?(`{3,}|~{3,})")
_LIST_ITEM = re.compile(r"\s*(?:[-*+•]|\d+[.)])\s")
_QUOTE = re.compile(r"\s*>(?![=<_.:])")
_MEMORY_LINE = re.compile(r"<!--\s*memory:[0-9a-f]+")


def prose_spans(text: str, *, guess_pastes: bool = True) -> tuple[Span, ...]:
    """Spans that cover a message. Inline code stays inside its prose.

    Without `guess_pastes` only explicit markup counts, as suits a document with its headings.
    """
    if not guess_pastes:
        return _line_spans(text, guess_pastes=False)
    blocks = [(e.start, e.end) for e in elements(text) if e.is_compound or "\n" in text[e.start : e.end]]
    blocks = _joined(blocks + marked_blocks(_blanked(text, blocks)))
    # What a block holds, such as an open fence or "she wrote:", says nothing about the text round it.
    rest = _blanked(text, blocks)
    spans = _line_spans(rest, guess_pastes=True)
    marked = [(start, end) for kind, start, end in spans if kind in ("code", "quoted")]
    guessed = [(start, end) for kind, start, end in spans if kind == "pasted"]
    return as_pasted(spans, blocks + handed_over(_blanked(_blanked(rest, marked), guessed, "~")))


def as_pasted(spans: Iterable[Span], ranges: list[tuple[int, int]]) -> tuple[Span, ...]:
    """The spans, with whatever own prose lies in these ranges marked as pasted."""
    if not ranges:
        return tuple(spans)
    pieces: list[Span] = []
    left = sorted(ranges, reverse=True)
    for kind, start, end in spans:
        while start < end:
            while left and left[-1][1] <= start:
                left.pop()
            first, last = left[-1] if left and kind == "own" else (end, end)
            piece = Span("pasted", start, min(last, end)) if first <= start else Span(kind, start, min(first, end))
            start = piece.end
            pieces.append(
                piece._replace(start=pieces.pop().start) if pieces and pieces[-1].kind == piece.kind else piece
            )
    return tuple(pieces)


def _joined(ranges: list[tuple[int, int]]) -> list[tuple[int, int]]:
    """In order and apart."""
    joined: list[tuple[int, int]] = []
    for start, end in sorted(ranges):
        first, last = joined.pop() if joined and start < joined[-1][1] else (start, end)
        joined.append((first, max(last, end)))
    return joined


def _blanked(text: str, ranges: list[tuple[int, int]], filler: str = BLANK) -> str:
    """A text of the same length and lines. The ranges are in order and apart."""
    pieces, done = [], 0
    for start, end in ranges:
        pieces += [text[done:start], "\n".join(filler * len(line) for line in text[start:end].split("\n"))]
        done = end
    return "".join(pieces) + text[done:]


def _line_spans(text: str, *, guess_pastes: bool) -> tuple[Span, ...]:
    lines = text.split("\n")
    kinds = _marked_kinds(lines)
    if guess_pastes:
        for index in pasted_lines(lines, [kind == "own" for kind in kinds]):
            kinds[index] = "pasted"
    if len(lines) == 1:
        return (Span(kinds[0], 0, len(text)),) if text else ()
    for index, line in enumerate(lines):
        if index and not line.strip():
            kinds[index] = kinds[index - 1]
    spans, start = [], 0
    for kind, group in groupby(zip(kinds, lines, strict=True), key=lambda pair: pair[0]):
        end = min(len(text), start + sum(len(line) + 1 for _, line in group))
        if end > start:
            spans.append(Span(kind, start, end))
        start = end
    return tuple(spans)


def _marked_kinds(lines: list[str]) -> list[SpanKind]:
    """Each line's kind by its markup: this product's markers, fences, quotes and indentation."""
    kinds: list[SpanKind] = []
    fence = ""
    published = in_list = False
    may_indent = True
    for line in lines:
        kind: SpanKind = "own"
        indented = line.startswith(("    ", "\t"))
        if line.lstrip().startswith("<!-- memory-assets:generated"):
            return kinds + ["pasted"] * (len(lines) - len(kinds))
        if published or "<!-- memory-assets:begin -->" in line:
            kind, published = "pasted", "<!-- memory-assets:end -->" not in line
        elif _MEMORY_LINE.search(line):
            kind = "pasted"
        elif fence:
            kind = "code"
            if line.rstrip().endswith(fence):
                fence = ""
        elif opening := _FENCE.match(line):
            kind, fence = "code", "" if opening[1] in line[opening.end() :] else opening[1]
        elif line.count("```") == 1 and line.rstrip().endswith("```"):
            fence = "```"
        elif _QUOTE.match(line):
            kind = "quoted"
        elif indented and may_indent and not in_list and not _LIST_ITEM.match(line):
            kind = "code"
        elif line.strip():
            in_list = bool(_LIST_ITEM.match(line)) or (in_list and line[0].isspace())
        may_indent = kind == "code" or not line.strip() or line.rstrip().endswith(":")
        kinds.append(kind)
    return kinds
