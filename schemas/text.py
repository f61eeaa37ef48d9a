"""What cleaning knows about a language."""

from schemas.settings import Settings


class TextRules(Settings):
    """A profile's [text]."""
