"""What a release says about itself."""

from schemas.settings import Settings


class ReleaseSettings(Settings):
    """A project's [release]."""
