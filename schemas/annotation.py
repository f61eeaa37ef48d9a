"""Who annotates, and how the work is divided."""

from typing import Self

from pydantic import PositiveInt, model_validator

from schemas.errors import suggest
from schemas.settings import Settings


class AnnotationSettings(Settings):
    """A project's [annotation]."""

    annotators: tuple[str, ...] = ()
    specialists: dict[str, tuple[str, ...]] = {}
    never_paired: tuple[tuple[str, ...], ...] = ()
    cap: PositiveInt = 1200
    batch_size: PositiveInt = 50
    assignments: str | None = None
    votes: str | None = None

    @model_validator(mode="after")
    def refuse_unknown_people(self) -> Self:
        if len(set(self.annotators)) < len(self.annotators):
            raise ValueError("an annotator is listed twice")
        for group in (*self.specialists.values(), *self.never_paired):
            for name in group:
                if name not in self.annotators:
                    raise ValueError(f'"{name}" is not one of the annotators; {suggest(name, self.annotators)}')
        return self
