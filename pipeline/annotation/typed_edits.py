"""Check what someone typed into an Edit form, before it is stored."""

import re
from collections.abc import Sequence

from normalization.cleaning import clean
from schemas.errors import UserError
from schemas.profile import Profile
from schemas.tables import LETTERS
from schemas.vote import Edits

# The form adds such marks so that formulas keep their order while they are edited.
DIRECTION_MARKS = re.compile("[\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069]")


def check_letter(letter: str, options: Sequence[str]) -> None:
    """Refuse a letter that names none of the options."""
    if letter not in list(LETTERS[: len(options)]):
        raise UserError(f"That question has options A to {LETTERS[len(options) - 1]} only.")


def check_edits(edits: Edits | None, question: str, options: Sequence[str], profile: Profile) -> Edits | None:
    """The edits that change something, without direction marks. They must leave a question that can be asked."""
    if edits is None:
        return None
    for letter in edits.options:
        check_letter(letter, options)
    before = dict(zip(LETTERS, options, strict=False))
    stem = question if edits.question is None else DIRECTION_MARKS.sub("", edits.question)
    typed: dict[str, str] = {letter: DIRECTION_MARKS.sub("", text) for letter, text in edits.options.items()}
    cleaned = [clean(text, profile).strip() for text in {**before, **typed}.values()]
    if "" in cleaned or not clean(stem, profile).strip():
        raise UserError("The question and its options cannot be empty.")
    if typed and len(set(cleaned)) < len(cleaned):
        raise UserError("Two options are the same.")
    checked = Edits(
        question=None if stem == question else stem,
        options={letter: typed[letter] for letter in edits.options if typed[letter] != before[letter]},
        subdomain=edits.subdomain,
    )
    return None if checked == Edits() else checked
