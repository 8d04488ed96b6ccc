"""One module per format, each a function from a path to events and problems."""

import importlib
import importlib.util
import pkgutil
from functools import cache
from importlib.metadata import entry_points
from pathlib import Path

from memory_assets.errors import InvalidInputError
from memory_assets.sources.kind import Record, SourceKind

__all__ = ["Record", "SourceKind", "detect_kinds", "source_kind", "source_kinds"]


@cache
def source_kinds() -> dict[str, SourceKind]:
    """Every format by name: the modules here that define `KIND`, and installed plugins."""
    modules = (importlib.import_module(f"{__name__}.{found.name}") for found in pkgutil.iter_modules(__path__))
    kinds = [module.KIND for module in modules if hasattr(module, "KIND")]
    kinds += [point.load() for point in entry_points(group="memory_assets.sources")]
    return {kind.name: kind for kind in kinds}


def source_kind(name: str) -> SourceKind:
    """One format by name. A built-in one is found without importing the others."""
    module = name.replace("-", "_")
    if module.isidentifier() and importlib.util.find_spec(f"{__name__}.{module}"):
        kind = getattr(importlib.import_module(f"{__name__}.{module}"), "KIND", None)
        if isinstance(kind, SourceKind):
            return kind
    try:
        return source_kinds()[name]
    except KeyError:
        known = ", ".join(sorted(source_kinds()))
        raise InvalidInputError(f"There is no source kind {name!r}.", f"Use one of: {known}.") from None


def detect_kinds(root: Path) -> list[SourceKind]:
    """The formats that a path could be."""
    return [kind for kind in source_kinds().values() if kind.detect(root)]
