"""The subset of JSON Schema that both vendors can enforce.

OpenAI wants every property required and every object closed. Anthropic takes no bounds, no recursion and few
unions. A bound moves into the description, and the reply is still checked against the real model.
"""

from typing import Any

from memory_assets.extraction.protocols import JsonSchema

MAX_UNIONS = 16
MAX_DEPTH = 10

_KEPT = {"type", "enum", "const", "description"}
_DROPPED = {"title", "default", "required", "additionalProperties", "$defs", "discriminator", "examples"}


class _UnenforceableError(Exception):
    pass


def strict_schema(schema: JsonSchema) -> JsonSchema | None:
    """None if the schema has open objects, untyped values, recursion or too many unions."""
    unions = 0

    def convert(node: Any, definitions: JsonSchema, depth: int) -> JsonSchema:
        nonlocal unions
        if not isinstance(node, dict) or depth > MAX_DEPTH:
            raise _UnenforceableError
        rest = dict(node)
        definitions = definitions | rest.get("$defs", {})
        if reference := rest.pop("$ref", None):
            return convert(definitions[reference.rpartition("/")[2]] | rest, definitions, depth)
        strict = {key: rest.pop(key) for key in list(rest) if key in _KEPT}
        if variants := rest.pop("anyOf", None) or rest.pop("oneOf", None):
            unions += 1
            strict["anyOf"] = [convert(variant, definitions, depth) for variant in variants]
        elif strict.get("type") == "object":
            if "properties" not in rest:
                raise _UnenforceableError
            fields = {name: convert(f, definitions, depth + 1) for name, f in rest.pop("properties").items()}
            strict |= {"properties": fields, "required": list(fields), "additionalProperties": False}
        elif strict.get("type") == "array":
            strict["items"] = convert(rest.pop("items", None), definitions, depth + 1)
        elif "type" not in strict:
            raise _UnenforceableError
        if bounds := ", ".join(f"{key}: {value}" for key, value in rest.items() if key not in _DROPPED):
            strict["description"] = f"{strict.get('description', '')} ({bounds})".strip()
        return strict

    try:
        converted = convert(schema, {}, 0)
    except _UnenforceableError:
        return None
    return converted if unions <= MAX_UNIONS and converted.get("type") == "object" else None
