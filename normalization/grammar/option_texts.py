"""Find the option whose text a key repeats."""

import unicodedata
from collections.abc import Callable, Sequence

from normalization.cleaning import clean
from normalization.grammar.alphabets import NO_OPTION
from schemas.profile import Profile

# Longer texts are not cleaned for the comparison, which would be slow.
MAX_CLEANED_CHARS = 10_000


def find_option(text: str, options: Sequence[str], profile: Profile | None = None) -> int:
    """The place of the one option that reads as `text`, or NO_OPTION. Case counts where it can: "Co" is not "CO".

    A full stop or semicolon at the end does not count. With a profile, neither does anything that its cleaning would
    repair, such as an Arabic kaf in an Urdu word.
    """
    if text in options:
        return options.index(text)
    folds: list[Callable[[str], str]] = [simplify, _drop_ending, lambda text: _drop_ending(text).casefold()]
    if profile and all(len(text) <= MAX_CLEANED_CHARS for text in (text, *options)):
        folds.append(lambda text: _drop_ending(clean(text, profile)).casefold())
    for fold in folds:
        if wanted := fold(text):
            matches = [place for place, option in enumerate(options) if fold(option) == wanted]
            if matches:
                return matches[0] if len(matches) == 1 else NO_OPTION
    return NO_OPTION


def simplify(text: str) -> str:
    """Text without invisible characters, and with single spaces."""
    # Not NFKC, by which the answer "22" would name the option "2²".
    return " ".join(unicodedata.normalize("NFC", drop_invisible(text)).split())


def drop_invisible(text: str) -> str:
    """Without bidi marks, joiners and the like, which a key and its option need not share."""
    return text if text.isprintable() else "".join(char for char in text if unicodedata.category(char) != "Cf")


def _drop_ending(text: str) -> str:
    return simplify(text).rstrip(" .;,。\N{ARABIC FULL STOP}")
