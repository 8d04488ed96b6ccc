"""The keyless default extractor: a small classifier over the owner's own English sentences."""

from memory_assets.extraction.local.engine import PRECISION_AT_THRESHOLD, LocalEngine
from memory_assets.extraction.local.names import find_entities

__all__ = ["PRECISION_AT_THRESHOLD", "LocalEngine", "find_entities"]
