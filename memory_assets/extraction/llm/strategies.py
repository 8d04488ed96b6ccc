"""Three ways to get JSON from a model. A schema that the APIs cannot enforce goes into the prompt instead."""

import json
from dataclasses import replace

from memory_assets.extraction.llm.strict_schema import strict_schema
from memory_assets.extraction.protocols import JsonSchema, Reply, Request, Strategy


class PromptStrategy:
    """Works with any model, and guarantees nothing."""

    def prepare(self, request: Request, schema: JsonSchema) -> Request:
        shape = json.dumps(schema, separators=(",", ":"))
        return replace(request, system=f"{request.system}\n\nReply with only a JSON object of this schema:\n{shape}")

    def read(self, reply: Reply) -> str:
        return reply.text


class StructuredOutputStrategy(PromptStrategy):
    def prepare(self, request: Request, schema: JsonSchema) -> Request:
        strict = strict_schema(schema)
        return replace(request, output_schema=strict) if strict else super().prepare(request, schema)


class FunctionCallingStrategy(PromptStrategy):
    def prepare(self, request: Request, schema: JsonSchema) -> Request:
        strict = strict_schema(schema)
        return replace(request, tool_schema=strict) if strict else super().prepare(request, schema)

    def read(self, reply: Reply) -> str:
        # Anthropic and some compatible servers cannot force a call, and a model may then answer in text.
        return reply.tool_arguments or reply.text


STRATEGIES: dict[str, Strategy] = {
    "prompt": PromptStrategy(),
    "structured_output": StructuredOutputStrategy(),
    "function_calling": FunctionCallingStrategy(),
}
