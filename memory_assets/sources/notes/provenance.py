"""Who wrote a note, judged by its front matter and its folders."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from memory_assets.models import Role
from memory_assets.sources.notes.front_matter import FrontMatter

ASSISTANT = (
    r"chat ?gpt|gpt-?\d[\w.]*|openai|claude(?:[ -]code)?|gemini|bard|copilot|codex|perplexity|deepseek|grok"
    r"|notebooklm|assistant|llm|ai"
)
"""The names by which people refer to a model."""

_MODEL = re.compile(rf"\b(?:{ASSISTANT})\b", re.IGNORECASE)
# A folder called "AI" or "LLM" holds the owner's notes on that subject, unless its name says more.
_MODEL_FOLDER = re.compile(
    rf"(?!(?:ai|llm|openai|assistant|codex|bard)$)(?:{ASSISTANT}|smart)"
    r"(?:(?<!smart)|[ _-]?(?:chats?|conversations?|generated|outputs?|exports?|responses?))",
    re.IGNORECASE,
)
_MODEL_TAGS = {"ai-generated", "ai-written", "llm-generated", "generated", "copilot-conversation"}
_CONVERTERS = re.compile(r"pandoc|hugo|jekyll|evernote|notion|joplin|word", re.IGNORECASE)
_CLIPPINGS = {"clippings", "clipping", "web clips", "readwise", "kindle", "zotero", "omnivore", "instapaper"}
_HIGHLIGHT_KEYS = {"kindle-sync", "kindle-bookid", "citekey", "zotero-key", "readwise-id", "clipped"}


class Provenance(NamedTuple):
    role: Role | None
    """None for a clipping that names its author, who may turn out to be the owner."""
    author_name: str | None = None


OWNER = Provenance("owner")
MODEL = Provenance("machine")


def provenance(front: FrontMatter, folders: Sequence[str], *, among_generated: bool = False) -> Provenance:
    authors = front.values("author", "authors")
    if any(author.casefold() == "me" for author in authors):
        return OWNER
    if among_generated or is_generated(front) or any(map(_MODEL_FOLDER.fullmatch, folders)):
        return MODEL
    labels = _labels(front) | {folder.casefold() for folder in folders}
    cites_a_source = authors and front.values("source", "url", "link")
    if cites_a_source or labels & _CLIPPINGS or front.fields.keys() & _HIGHLIGHT_KEYS:
        return Provenance(None, authors[0]) if authors else Provenance("other")
    return OWNER


def is_generated(front: FrontMatter) -> bool:
    generators = front.values("generator", "generated_by", "generated-by")
    flags = front.values("generated", "ai_generated", "ai-generated")
    return (
        any(not _CONVERTERS.search(name) for name in generators)
        or any(flag.lower() in ("true", "yes") for flag in flags)
        or any(map(_MODEL.search, front.values("model", "created_by", "created-by")))
        or any(map(_MODEL.fullmatch, front.values("author", "source")))
        or bool(_labels(front) & _MODEL_TAGS)
    )


def _labels(front: FrontMatter) -> set[str]:
    values = front.values("tags", "tag", "categories", "category")
    return {label.casefold() for value in values for label in re.split(r"[\s,#]+", value)}
