"""Hybrid search over memories, events, documents, skills and facets."""

from memory_assets.search.engine import search
from memory_assets.search.filters import Filters
from memory_assets.search.results import KINDS, Audience, Hit, Kind, SearchResult

__all__ = ["KINDS", "Audience", "Filters", "Hit", "Kind", "SearchResult", "search"]
