"""Subjects and levels."""

from schemas.settings import Settings


class Taxonomy(Settings):
    """A profile's [labels]."""


class LabelOverrides(Settings):
    """A project's [labels]."""
