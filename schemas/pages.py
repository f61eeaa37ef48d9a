"""Reading exam pages."""

from schemas.settings import Settings


class PageRules(Settings):
    """A profile's [pages]."""


class OcrSettings(Settings):
    """A project's [ocr]."""
