"""The markup that Slack and Discord add to typed text."""

import re

from memory_assets.models import Span
from memory_assets.sources.reading.partition import partition
from memory_assets.sources.reading.spans import prose_spans

_QUOTE_TO_THE_END = re.compile(r"^>>>.*", re.MULTILINE | re.DOTALL)
_FENCED = re.compile(r"```.+?```", re.DOTALL)


def chat_spans(text: str, generated: int = 0) -> tuple[Span, ...]:
    """A fence may open and close anywhere in a line. The first `generated` characters are the program's."""
    code = [Span("code", *found.span()) for found in _FENCED.finditer(text)]
    outside_code = _FENCED.sub(lambda found: "\n" * len(found[0]), "\n" * generated + text[generated:])
    quotes = [Span("quoted", *found.span()) for found in _QUOTE_TO_THE_END.finditer(outside_code)]
    return partition(len(text), [Span("pasted", 0, generated)], quotes, code, prose_spans(outside_code))
