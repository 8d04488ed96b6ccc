"""Turn the ranges that are not an author's prose into spans that cover a whole text."""

import re
from collections.abc import Iterable

from memory_assets.models import Span, SpanKind

_KINDS: tuple[SpanKind, ...] = ("own", "quoted", "code", "pasted")
_RUN = re.compile(rb"\x00+|\x01+|\x02+|\x03+")


def partition(length: int, *layers: Iterable[Span]) -> tuple[Span, ...]:
    """Adjacent spans from 0 to `length`. An earlier layer wins an overlap, and what none claims is `own`."""
    canvas = bytearray(length)
    for layer in reversed(layers):
        for kind, start, end in layer:
            canvas[start:end] = bytes([_KINDS.index(kind)]) * (min(end, length) - start)
    return tuple(Span(_KINDS[canvas[run.start()]], *run.span()) for run in _RUN.finditer(canvas))
