"""Tell a repair of a text from a change of its meaning."""

from pipeline.duplicates import means_same
from schemas.profile import Profile


def is_repair(before: str, after: str, profile: Profile) -> bool:
    """Return whether the edit only mends spelling, spacing or punctuation."""
    return means_same(before, after, profile)
