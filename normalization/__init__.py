"""Pure text functions, usable without the pipeline."""

from normalization.cleaning import clean, trace

__all__ = ["clean", "trace"]
