"""Pure text functions, usable without the pipeline."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from normalization.cleaning import clean, trace

__all__ = ["clean", "trace"]


def __getattr__(name: str) -> object:
    """Load the rules on first use: every command reads `normalization.profiles`, and few clean text."""
    if name not in __all__:
        raise AttributeError(name)
    return getattr(import_module("normalization.cleaning"), name)
