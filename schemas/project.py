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
    name: str = Field(min_length=1)
    profile: str
    license: str = "other"
    seed: int = 0
    sources: tuple[SourceEntry, ...] = Field(min_length=1)
    labels: LabelOverrides = Field(default_factory=LabelOverrides)
    ocr: OcrSettings = Field(default_factory=OcrSettings)
    models: ModelSettings = Field(default_factory=ModelSettings)
    annotation: AnnotationSettings = Field(default_factory=AnnotationSettings)
    release: ReleaseSettings = Field(default_factory=ReleaseSettings)

    @property
    def title(self) -> str:
        return self.release.title or self.name

    @model_validator(mode="after")
    def refuse_repeated_sources(self) -> Self:
        name, count = Counter(source.name for source in self.sources).most_common(1)[0]
        if count > 1:
            raise ValueError(f'{count} sources are named "{name}"; give each its own name')
        return self
