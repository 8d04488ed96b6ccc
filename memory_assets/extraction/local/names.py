"""People, places and organisations in a sentence."""

import re

from memory_assets.extraction.local.markup import render
from memory_assets.extraction.models import Entity, EntityKind

_NAME = r"([A-Z][\w'-]+(?: [A-Z][\w'-]+)*)"
_CUES: dict[EntityKind, str] = {
    "person": r"(?i:brother|sister|wife|husband|partner|son|daughter|friend|manager|boss|colleague),? ",
    "place": r"(?i:live in|born in|moved to|based in) ",
    "organisation": r"(?i:works? (?:at|for)) ",
}


def find_entities(text: str) -> tuple[Entity, ...]:
    plain = render(text)
    return tuple(
        Entity(name=name, kind=kind) for kind, cue in _CUES.items() for name in re.findall(cue + _NAME, plain)
    )
