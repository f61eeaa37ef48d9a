"""Who annotates, and how the work is divided."""

from typing import Self

from pydantic import NonNegativeInt, PositiveInt, model_validator

from schemas.errors import suggest
from schemas.settings import Settings

COORDINATOR = "coordinator"


class AnnotationSettings(Settings):
    """A project's [annotation]."""

    annotators: tuple[str, ...] = ()
    specialists: dict[str, tuple[str, ...]] = {}
    never_paired: tuple[tuple[str, ...], ...] = ()
    cap: PositiveInt = 1200
    batch_size: PositiveInt = 50
    # Questions with known keys in each batch.
    check_items: NonNegativeInt = 0
    assignments: str | None = None
    votes: str | None = None

    @model_validator(mode="after")
    def refuse_unknown_people(self) -> Self:
        if len(set(self.annotators)) < len(self.annotators):
            raise ValueError("an annotator is listed twice")
        for name in self.annotators:
            if name.casefold() == COORDINATOR:
                raise ValueError(f'"{name}" names the link of the coordinator; give that annotator another name')
            if not name or name != name.strip() or not name.replace("\N{ZERO WIDTH NON-JOINER}", "").isprintable():
                raise ValueError(f"the name {name!r} is empty, or has spaces around it or invisible characters in it")
        for group in (*self.specialists.values(), *self.never_paired):
            for name in group:
                if name not in self.annotators:
                    raise ValueError(f'"{name}" is not one of the annotators; {suggest(name, self.annotators)}')
        return self
