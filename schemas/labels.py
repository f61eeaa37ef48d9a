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
    # Language code -> its name in that language.
    names: dict[str, str] = {}
    # Phrases that name it wherever they stand.
    aliases: tuple[str, ...] = ()
    # Phrases that name it only among known words: "Science", but not "Soil Science".
    hints: tuple[str, ...] = ()


class Subdomain(Label):
    domain: Name


class Level(Label):
    # A level is also named by its course and its part, which may stand apart: "FSc Physics Part 2".
    courses: tuple[str, ...] = ()
    parts: tuple[str, ...] = ()
    # Numbers that name it when they stand alone, or with nothing but a subject.
    grades: tuple[int, ...] = ()
    broad: bool = False
    """Whether it gives way to another level in the same label, as "High School" does in "High School, Grade 10"."""


class LanguageSigns(Settings):
    # What sources call the language, beside its code and English name.
    aliases: tuple[str, ...] = ()
    # What tells its words from those of the profile's other languages.
    letters: str = ""
    words: tuple[str, ...] = ()
    endings: tuple[str, ...] = ()


class Taxonomy(Settings):
    """A profile's [labels]."""

    subdomains: dict[Name, Subdomain] = {}
    levels: dict[Name, Level] = {}
    languages: dict[str, LanguageSigns] = {}
    # Subjects that the benchmark leaves out.
    excluded: Label = Field(default_factory=Label)
    # Subjects and levels that have no place here, and must not be taken for one that has.
    other_subjects: tuple[str, ...] = ()
    other_levels: tuple[str, ...] = ()
    # Phrases that say nothing about subject or level.
    filler: tuple[str, ...] = ()
    # "And": a hint is judged by what stands beyond it.
    joiners: tuple[str, ...] = ()
    words: dict[str, tuple[str, ...]] = {}
    # Letters that count as one in a label, and endings that do not count.
    same_letters: tuple[str, ...] = ()
    endings: tuple[Annotated[str, StringConstraints(min_length=1)], ...] = ()

    @model_validator(mode="after")
    def refuse_unknown_slots(self) -> Self:
        for slot in SLOT.findall(self.model_dump_json(exclude={"words"})):
            if slot not in self.words:
                raise ValueError(f"{{{slot}}} is not one of the lists in words; {suggest(slot, self.words)}")
        return self


class LabelOverrides(Settings):
    """A project's [labels]."""

    # A source's label -> a subdomain, a level ("" for none) or a language code.
    subjects: dict[str, str] = {}
    levels: dict[str, str] = {}
    languages: dict[str, str] = {}
    # Subject labels, or whole subdomains, to leave out.
    exclude: tuple[str, ...] = ()
    # A new subdomain -> its domain.
    subdomains: dict[Name, str] = {}
