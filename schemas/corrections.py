"""The contents of corrections.toml, where a maintainer fixes or withdraws released items."""

from collections import Counter
from typing import Annotated, Self

from pydantic import StringConstraints, model_validator

from schemas.settings import Settings
from schemas.vote import Text


class Correction(Settings):
    """One `[[corrections]]` table."""

    id: str
    """The item's id in the release."""
    reason: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
    """Why it is corrected. This is shown in the report, and is not published."""
    withdraw: bool = False
    """Take the item out of the release."""
    question: Text | None = None
    """The new stem."""
    options: dict[Text, Text] = {}
    """New texts for options, as `{ "old text" = "new text" }`. Letters are not accepted, since they are shuffled."""
    key: Text | None = None
    """The text of the right option, after any change in `options`."""
    subdomain: str | None = None
    """The new subdomain."""
    level: str | None = None
    """The new level, or `""` for none."""

    @model_validator(mode="after")
    def refuse_unclear_intent(self) -> Self:
        """A correction either fixes its item or withdraws it."""
        fixes = self.model_dump(exclude={"id", "reason", "withdraw"}, exclude_defaults=True)
        if self.withdraw and fixes:
            raise ValueError(f"{self.id} is both withdrawn and fixed; keep one of the two")
        if not self.withdraw and not fixes:
            raise ValueError(f"{self.id} needs a question, options, key, subdomain or level, or withdraw = true")
        return self


class Corrections(Settings):
    """The whole file."""

    corrections: tuple[Correction, ...] = ()

    @model_validator(mode="after")
    def refuse_repeated_ids(self) -> Self:
        """Each item has at most one correction."""
        for id_, count in Counter(correction.id for correction in self.corrections).most_common(1):
            if count > 1:
                raise ValueError(f"{id_} has {count} corrections; join them into one")
        return self
