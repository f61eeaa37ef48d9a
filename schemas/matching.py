"""What duplicate matching knows about a language."""

from schemas.settings import Settings


class MatchingRules(Settings):
    """A profile's [matching]."""
