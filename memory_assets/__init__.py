"""A local-first memory for a person and all their AI agents.

Names load on first use, so that the command line and the session-start hook start fast.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from memory_assets.api import Memory
    from memory_assets.errors import MemoryAssetsError
    from memory_assets.extraction import MemoryExtractor
    from memory_assets.review.candidates import QueueFilter

__all__ = ["Memory", "MemoryAssetsError", "MemoryExtractor", "QueueFilter"]

_MODULES = {
    "Memory": "api",
    "MemoryAssetsError": "errors",
    "MemoryExtractor": "extraction",
    "QueueFilter": "review.candidates",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
