"""The shape of an extraction reply, and its reading. One bad item costs only that item."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import date
from typing import Any, get_args

import pydantic

from memory_assets.extraction.dates import dated
from memory_assets.extraction.errors import unreadable_reply
from memory_assets.extraction.memory_types import MemoryType
from memory_assets.extraction.models import Claim, Conversation, Dropped, Entity, EntityKind, Findings, Link
from memory_assets.extraction.protocols import JsonSchema
from memory_assets.models import Category, ScopeHint, normalise

_TEXT = {"type": "string"}
_NUMBER = {"type": "number"}
_INTEGER = {"type": "integer"}
_NULL = {"type": "null"}
_KINDS: dict[str, EntityKind] = {kind: kind for kind in get_args(EntityKind)} | {
    "organization": "organisation",
    "location": "place",
}


def reply_schema(types: Sequence[MemoryType]) -> JsonSchema:
    """A model writes in order, so the quote precedes the entry and the reasoning the confidence."""
    claim = {
        "message": _INTEGER,
        "quote": _TEXT,
        "type": _choice([kind.name for kind in types]),
        "memory_entry": _TEXT,
        "reasoning": _TEXT,
        "confidence": _NUMBER,
        "category": _choice(get_args(Category)),
        "scope_hint": {"anyOf": [_choice(get_args(ScopeHint)), _NULL]},
        "entities": _list(name=_TEXT, kind=_choice(get_args(EntityKind)), readings={"type": "array", "items": _TEXT}),
        "expires": {"anyOf": [_TEXT, _NULL]},
    }
    definitions: JsonSchema = {}
    details = []
    for kind in types:
        if kind.schema:
            schema = kind.schema.model_json_schema(ref_template=f"#/$defs/{kind.name}.{{model}}")
            definitions |= {f"{kind.name}.{name}": part for name, part in schema.pop("$defs", {}).items()}
            details.append(schema | {"description": f"For {kind.name}"})
    if details:
        claim["details"] = {"anyOf": [*details, _NULL]}
    links = _list(source=_INTEGER, target=_INTEGER, type=_TEXT, confidence=_NUMBER)
    return _object(claims=_list(**claim), links=links) | ({"$defs": definitions} if definitions else {})


def read_reply(
    conversation: Conversation,
    types: Sequence[MemoryType],
    known: Sequence[Claim],
    reply: dict[str, Any],
    truncated: bool,
) -> Findings:
    items, proposed_links = reply.get("claims"), reply.get("links") or []
    if not isinstance(items, list) or not isinstance(proposed_links, list):
        raise unreadable_reply(truncated=truncated)
    if truncated and "links" not in reply:
        # The last claim may have been cut anywhere, even inside a number.
        items = items[:-1]
    by_name = {kind.name: kind for kind in types}
    claims: dict[int, Claim] = {}
    dropped = []
    for position, item in enumerate(items, 1):
        kind = by_name.get(str(item.get("type"))) if isinstance(item, dict) else None
        if not kind:
            dropped.append(Dropped(type="", reason="It is not a claim of a type that was asked for."))
            continue
        try:
            claims[position] = _claim(item, kind, conversation)
        except pydantic.ValidationError as error:
            fields = ", ".join(dict.fromkeys(str(fault["loc"][0]) for fault in error.errors()))
            dropped.append(Dropped(type=kind.name, reason=f"Missing or invalid: {fields}."))
    keys = {n: claim.key for n, claim in (*claims.items(), *enumerate(known, -len(known)))}
    links = []
    for item in proposed_links:
        try:
            ends = {end: keys[item[end]] for end in ("source", "target")}
            links.append(Link(**ends, type=normalise(item["type"]).replace(" ", "_"), confidence=item["confidence"]))
        except (KeyError, TypeError, pydantic.ValidationError):
            dropped.append(Dropped(type="", reason="It is not a valid link between two claims."))
    return Findings(claims=tuple(claims.values()), links=tuple(links), dropped=tuple(dropped), truncated=truncated)


def _claim(item: dict[str, Any], kind: MemoryType, conversation: Conversation) -> Claim:
    """Strict about what a claim says and how sure it is; a label that cannot be used is only left out."""
    ids = {str(n): message.id for n, message in enumerate(conversation.messages, 1)}
    expires = None
    with suppress(ValueError):
        expires = date.fromisoformat(str(item.get("expires"))[:10])
    named = item.get("entities") or []
    category, hint, details = item.get("category"), item.get("scope_hint"), item.get("details")
    claim = Claim.model_validate(
        {field: item.get(field) for field in ("quote", "memory_entry", "confidence")}
        | {
            "type": kind.name,
            "message_id": ids.get(str(item.get("message")), ""),
            "reasoning": item.get("reasoning") or "",
            "category": category if category in get_args(Category) else kind.category,
            "scope_hint": hint if hint in get_args(ScopeHint) else None,
            "entities": list(filter(None, map(_entity, named if isinstance(named, list) else [named]))),
            "expires": expires,
            "metadata": details if kind.schema and isinstance(details, dict) else {},
        }
    )
    # A model is asked to resolve "next week", and does not always.
    said = next((m.ts for m in conversation.messages if m.id == claim.message_id), None)
    text, last_day = dated(claim.memory_entry, said.date()) if said else (claim.memory_entry, None)
    return claim.model_copy(update={"memory_entry": text, "expires": claim.expires or last_day})


def _entity(item: object) -> Entity | None:
    """A name gets its claim reviewed, so one of no known kind is kept, as a name that could be anything."""
    fields = item if isinstance(item, dict) else {"name": item}
    name, readings = fields.get("name"), fields.get("readings")
    if not isinstance(name, str) or not name.strip():
        return None
    kind = _KINDS.get(str(fields.get("kind")).lower())
    if not kind:
        return Entity(name=name.strip(), kind="person", readings=("a person", "a place", "an organisation"))
    return Entity(
        name=name.strip(), kind=kind, readings=tuple(map(str, readings)) if isinstance(readings, list) else ()
    )


def _choice(values: Sequence[str]) -> JsonSchema:
    return {"type": "string", "enum": list(values)}


def _object(**properties: object) -> JsonSchema:
    return {"type": "object", "properties": properties, "required": list(properties)}


def _list(**properties: object) -> JsonSchema:
    return {"type": "array", "items": _object(**properties)}
