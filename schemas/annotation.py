"""Who annotates, and how the work is divided."""

from typing import Literal, Self

from pydantic import NonNegativeInt, PositiveInt, model_validator

from schemas.errors import suggest
from schemas.settings import Settings

COORDINATOR = "coordinator"


class AnnotationSettings(Settings):
    """A project's [annotation]."""

    annotators: tuple[str, ...] = ()
    """The people who get work and a link."""
    specialists: dict[str, tuple[str, ...]] = {}
    """For each subdomain, the annotators who get its batches first."""
    never_paired: tuple[tuple[str, ...], ...] = ()
    """Groups of annotators in which no two people share a batch, such as the authors of the benchmark."""
    cap: PositiveInt = 1200
    """The largest number of items without a key that one subdomain sends to annotators."""
    batch_size: PositiveInt = 50
    """The number of items in a batch."""
    check_items: NonNegativeInt = 0
    """The number of questions with a known key that are added to each batch, to find careless work."""
    second_vote: Literal["always", "if_doubted"] = "always"
    """With "if_doubted", one vote is enough if a model that was certain and saw no defect chose the same option."""
    assignments: str | None = None
    """A CSV file of batches that were dealt elsewhere."""
    votes: str | None = None
    """A JSON Lines file of votes that were cast elsewhere. Each build follows its changes."""

    @model_validator(mode="after")
    def refuse_unknown_people(self) -> Self:
        """Refuse names that are repeated, reserved, invisible or not among the annotators."""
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
