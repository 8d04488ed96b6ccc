"""Splits the author's own prose into sentences and clauses that keep their place in the text."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from memory_assets.extraction.models import Message

_FENCE = re.compile(r"\s*(?:[-*+]\s+)?(?:```|~~~)")
_MARKER = re.compile(r"\s*(?:(?:[-*+•]|\d{1,2}[.)])\s+)*")
_NOT_PROSE = re.compile(
    r">|#{1,6}\s|//|/\*|\||\$ |\[[ xX]\]|(?:TODO|DONE|LATER|NOW|DOING)\b|[\w-]+::|[⎿⏺●│├└]"
    r"|https?://\S+ \| "  # A saved tab, with the page's own title.
)
# Punctuation inside these does not end a sentence or a clause.
_ATOM = re.compile(
    r"`[^`\n]+`|\[\[[^\]\n]{1,200}\]\]|\[[^\[\]\n]{0,500}\]\([^)\s]*\)|https?://\S*[\w/]"
    r"|(?<!\w)\"[^\"\n]{1,300}\"|“[^”\n]{1,300}”"
    r"|\b(?i:e\.g|i\.e|vs|cf|approx|incl|mrs?|ms|dr|prof|st)\.|(?<= )[A-HJ-Z]\.(?= [A-Z][a-z]*\.)"
)
_SENTENCE_END = re.compile(r"(?<=[.!?…])[)*_]{0,2}(\s+)|(?<= [:;][)D])(\s+)(?=[A-Z])")
_SUBJECT = r"(?:i|im|ive|we|you|my|our|he|she|they|it|its|that|thats|this|there|please|can|could|just|let'?s|now)\b"
# "I tried it and liked it" stays whole: its second half would have no subject.
_CLAUSE_END = re.compile(
    rf"""\s(?:--?|–|—)\s | — | ;\s | ,?\sbecause\s | ,\sso\s | \sso\s(?!that|much|many|far|long|\w+\sthat)
      | (?:(?<=\sbtw)|(?<=\slol)),?\s | ,?\s(?=back\ when|(?:can|could)\ you\ )
      | (?:,?\s(?:and|but)\s|,\s) (?={_SUBJECT}|\w+\ is\ (?:my|our)\ )
    """,
    re.IGNORECASE | re.VERBOSE,
)
_JOINT_SUBJECT = re.compile(r"(?:(?<=\]\])|\b[A-Z]\w*|\b[Mm]y \w+|\byou|\bs?he) and (?:[Ii]|my)\b(?!'m| am\b)")
_ASIDE = re.compile(r"\([^()]{1,300}\)")
_WRAP_WIDTH = 60
_LONGEST = 1000
"""Anything longer without a full stop is data."""


class Sentence(NamedTuple):
    """A range of a message, with the neighbours that it may lean on."""

    start: int
    end: int
    text: str
    previous: str = ""
    """The sentence before it in its paragraph or list item."""
    parent: str = ""
    """The list item that it is nested under, or the line that introduces its list."""

    def part(self, start: int, end: int) -> "Sentence":
        """A range of this sentence's text."""
        return self._replace(start=self.start + start, end=self.start + end, text=self.text[start:end])


class _Block(NamedTuple):
    start: int
    end: int
    depth: int
    """Indentation of a list item; -1 for a paragraph."""


def sentences(message: Message) -> list[Sentence]:
    """Headings, quotations, code, tables and to-do items are left out."""
    text = message.text
    own = _own_text(message)
    found: list[Sentence] = []
    outline: list[_Block] = []
    for block in _blocks(own):
        while outline and outline[-1].depth >= block.depth:
            outline.pop()
        parent = text[outline[-1].start : outline[-1].end][-_LONGEST:] if outline else ""
        if block.depth >= 0 or own[block.start : block.end].rstrip("* ").endswith(":"):
            outline.append(block)
        if _NOT_PROSE.match(own, block.start):
            continue
        previous = ""
        for start, end in _split(own, block.start, block.end):
            if end - start <= _LONGEST:
                found.append(Sentence(start, end, text[start:end], previous, parent))
            previous = text[start:end][:_LONGEST]
    return found


def clauses(sentence: Sentence) -> list[Sentence]:
    """The parts of a compound sentence; none for a simple one."""
    edges = [0]
    masked = _mask(_mask(_mask(sentence.text, _JOINT_SUBJECT), _ATOM), _ASIDE)
    for match in _CLAUSE_END.finditer(masked):
        edges += match.span()
    if len(edges) == 1:
        return []
    edges.append(len(sentence.text))
    return [sentence.part(start, end) for start, end in zip(edges[::2], edges[1::2], strict=True)]


def _own_text(message: Message) -> str:
    """The text with all that the author did not write blanked out."""
    text = message.text
    if message.spans is None:
        return text
    own = ["\n"] * len(text)
    for kind, start, end in message.spans:
        if kind == "own":
            own[start:end] = text[start:end]
    return "".join(own)


def _blocks(text: str) -> Iterator[_Block]:
    """Paragraphs and list items outside code fences, with hard-wrapped lines rejoined."""
    block: _Block | None = None
    fenced = wrapped = False
    for line in re.finditer(r"[^\n]+", text):
        if _FENCE.match(line[0]):
            fenced ^= line[0].count("```") != 2
            continue
        content = line[0].rstrip()
        if fenced or not content:
            continue
        marker = _MARKER.match(content)
        prefix = marker[0] if marker else ""
        start, end = line.start() + len(prefix), line.start() + len(content)
        adjacent = block is not None and text.count("\n", block.end, start) == 1
        if block and wrapped and adjacent and not prefix.strip() and not _NOT_PROSE.match(text, start):
            block = block._replace(end=end)
        else:
            if block:
                yield block
            indent = len(prefix.expandtabs(4)) - len(prefix.expandtabs(4).lstrip())
            block = _Block(start, end, indent if prefix.strip() else -1)
        wrapped = _WRAP_WIDTH <= len(content) <= 2 * _WRAP_WIDTH and (content[-1].isalpha() or content[-1] == ",")
        wrapped &= text[line.end() : line.end() + 40].lstrip()[:1].islower()
    if block:
        yield block


def _split(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    position = start
    for match in _SENTENCE_END.finditer(_mask(text[start:end], _ATOM)):
        gap_start, gap_end = match.span(match.lastindex or 0)
        yield position, start + gap_start
        position = start + gap_end
    if position < end:
        yield position, end


def _mask(text: str, pattern: re.Pattern[str]) -> str:
    return pattern.sub(lambda match: "x" * len(match[0]), text)
