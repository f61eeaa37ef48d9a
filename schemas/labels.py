"""Subjects, levels and the signs of each language.

Wherever a profile lists phrases, `{name}` stands for any entry of the list of that name in `words`.
"""

import re
from typing import Annotated, Self

from pydantic import Field, StringConstraints, model_validator

from schemas.errors import suggest
from schemas.settings import Settings

SLOT = re.compile(r"\{(\w+)\}")
Name = Annotated[str, StringConstraints(pattern=r"\S", max_length=200)]


class Label(Settings):
    """The names of a subject or a level."""

    names: dict[str, str] = {}
    """Its name in each language, by language code. Evaluation prompts use it."""
    aliases: tuple[str, ...] = ()
    """Phrases that name it wherever they stand."""
    hints: tuple[str, ...] = ()
    """Phrases that name it only among known words: "Science", but not "Soil Science"."""


class Subdomain(Label):
    """A subject of the benchmark."""

    domain: Name
    """The domain that it belongs to, such as STEM."""


class Level(Label):
    """A level of study."""

    courses: tuple[str, ...] = ()
    """Phrases that name the level together with one of `parts`, even when apart: "FSc Physics Part 2"."""
    parts: tuple[str, ...] = ()
    """Phrases that name the level together with one of `courses`."""
    grades: tuple[int, ...] = ()
    """Numbers that name the level when they stand alone, or with nothing but a subject."""
    broad: bool = False
    """Whether it gives way to another level in the same label, as "High School" does in "High School, Grade 10"."""


class LanguageSigns(Settings):
    """What tells a language from the profile's other languages."""

    aliases: tuple[str, ...] = ()
    """What sources call the language, beside its code and English name."""
    letters: str = ""
    """Letters that the profile's other languages lack."""
    words: tuple[str, ...] = ()
    """Common words that the profile's other languages lack."""
    endings: tuple[str, ...] = ()
    """Word endings that the profile's other languages lack."""


class Taxonomy(Settings):
    """A profile's [labels]."""

    subdomains: dict[Name, Subdomain] = {}
    """The subjects of the benchmark, by name."""
    levels: dict[Name, Level] = {}
    """The levels of the benchmark, by name."""
    languages: dict[str, LanguageSigns] = {}
    """What tells the profile's languages apart, by language code."""
    excluded: Label = Field(default_factory=Label)
    """Subjects that the benchmark leaves out."""
    other_subjects: tuple[str, ...] = ()
    """Subjects that have no place here, and must not be taken for one that has."""
    other_levels: tuple[str, ...] = ()
    """Levels that have no place here, and must not be taken for one that has."""
    filler: tuple[str, ...] = ()
    """Phrases that say nothing about subject or level."""
    joiners: tuple[str, ...] = ()
    """The words for "and". A hint is judged by the word that stands beyond them."""
    words: dict[str, tuple[str, ...]] = {}
    """Lists that any phrase can use as `{name}`."""
    same_letters: tuple[str, ...] = ()
    """Groups of letters that count as one letter in a label."""
    endings: tuple[Annotated[str, StringConstraints(min_length=1)], ...] = ()
    """Word endings that do not count in a label."""

    @model_validator(mode="after")
    def refuse_unknown_slots(self) -> Self:
        """Refuse a `{name}` that is not one of the lists in `words`."""
        for slot in SLOT.findall(self.model_dump_json(exclude={"words"})):
            if slot not in self.words:
                raise ValueError(f"{{{slot}}} is not one of the lists in words; {suggest(slot, self.words)}")
        return self


class LabelOverrides(Settings):
    """A project's [labels]."""

    subjects: dict[str, str] = {}
    """The subdomain that each of your sources' subject labels means."""
    levels: dict[str, str] = {}
    """The level that each of your sources' level labels means, or "" for none."""
    languages: dict[str, str] = {}
    """The language code that each of your sources' language labels means."""
    exclude: tuple[str, ...] = ()
    """Subject labels, or whole subdomains, to leave out."""
    subdomains: dict[Name, str] = {}
    """New subdomains, each with its domain."""
