"""The contents of project.toml."""

from collections import Counter
from typing import Self

from pydantic import Field, model_validator

from schemas.annotation import AnnotationSettings
from schemas.labels import LabelOverrides
from schemas.models import ModelSettings
from schemas.pages import OcrSettings
from schemas.release import ReleaseSettings
from schemas.settings import Settings
from schemas.source import SourceEntry


class ProjectSettings(Settings):
    """The top level of project.toml."""

    name: str = Field(min_length=1)
    """The benchmark's name."""
    profile: str
    """A language code such as `vi`, or `urdu` or `kazakh`, or the path of your own profile file."""
    license: str = "other"
    """The dataset's licence, as the Hub names it, such as `cc-by-4.0`."""
    seed: int = 0
    """Decides the random choices: which items get votes, the dev split and the order of options."""
    sources: tuple[SourceEntry, ...] = Field(min_length=1)
    labels: LabelOverrides = Field(default_factory=LabelOverrides)
    ocr: OcrSettings = Field(default_factory=OcrSettings)
    models: ModelSettings = Field(default_factory=ModelSettings)
    annotation: AnnotationSettings = Field(default_factory=AnnotationSettings)
    release: ReleaseSettings = Field(default_factory=ReleaseSettings)

    @property
    def title(self) -> str:
        """The benchmark's name as pages and the card show it."""
        return self.release.title or self.name

    @model_validator(mode="after")
    def refuse_repeated_sources(self) -> Self:
        """A source's name begins its ids, so two sources cannot share one."""
        name, count = Counter(source.name for source in self.sources).most_common(1)[0]
        if count > 1:
            raise ValueError(f'{count} sources are named "{name}"; give each its own name')
        return self
