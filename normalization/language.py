"""Tell which of a profile's languages a source means, or a text is in.

A word votes for a language if it has one of its letters or endings, or is one of its common words. The most votes
win, so a Kazakh name in a Russian question leaves it Russian.
"""

import re
from collections.abc import Mapping

import polars as pl

from normalization.labels import choose
from normalization.locales import look_up_language
from schemas.labels import LanguageSigns
from schemas.profile import Profile


def index_languages(profile: Profile, overrides: Mapping[str, str]) -> dict[str, str]:
    """Each name of a language, in lower case -> its code. `overrides` is a project's [labels.languages]."""
    index: dict[str, str] = {}
    for code in profile.languages:
        language = look_up_language(code)
        index = dict.fromkeys(map(str.casefold, language.aliases if language else ()), code) | index
    for code, english in profile.languages.items():
        index |= dict.fromkeys(map(str.casefold, (code, english, *_get_signs(profile, code).aliases)), code)
    for label, code in overrides.items():
        index[label.strip().casefold()] = choose(code, profile.languages, f'labels.languages."{label}"', "language")
    return index


def find_language(text: str, index: Mapping[str, str]) -> str | None:
    """The profile's code for "kk", "kk-KZ", "kaz_Cyrl", "Kazakh" or "Қазақ тілі"."""
    name = text.strip().casefold()
    if name in index:
        return index[name]
    words = re.split(r"[\W_]+", name)
    if look_up_language(name):
        # The region in "en-ID" is not the language "id".
        return index.get(words[0])
    codes = {index[word] for word in words if word in index}
    return codes.pop() if len(codes) == 1 else None


def detect_language(texts: pl.Series, profile: Profile) -> pl.Series:
    """The code of each text's language, or null where its words do not tell."""
    # Titles in quotation marks are often foreign, and the initials in "И. В. Мичурин" are not the words "и" and "в".
    own = pl.col("text").str.replace_all(r"«[^«»]*»|\p{Lu}\.", " ")
    # Each word gets a space of its own on both sides, which is far quicker to match than a Unicode \b.
    words = pl.format(" {} ", own.str.to_lowercase().str.replace_all(r"[^\p{L}\p{M}]+", "  "))
    patterns = {code: _make_pattern(_get_signs(profile, code)) for code in profile.languages}
    votes = {code: pl.col("words").str.count_matches(pattern) for code, pattern in patterns.items() if pattern}
    if not votes:
        return pl.repeat(None, len(texts), dtype=pl.String, eager=True)
    most = pl.max_horizontal(*votes)
    clear = (most > 0) & (pl.sum_horizontal(pl.col(code) == most for code in votes) == 1)
    winner = pl.coalesce(pl.when(clear & (pl.col(code) == most)).then(pl.lit(code)) for code in votes)
    return texts.to_frame("text").lazy().select(words=words).select(**votes).select(winner).collect().to_series()


def _get_signs(profile: Profile, code: str) -> LanguageSigns:
    return profile.labels.languages.get(code) or LanguageSigns()


def _make_pattern(signs: LanguageSigns) -> str:
    return "|".join(
        [
            *(f"{pl.escape_regex(letter)}[^ ]*" for letter in signs.letters.lower()),
            *(f" {pl.escape_regex(word.lower())} " for word in signs.words),
            *(f"[^ ]{pl.escape_regex(ending.lower())} " for ending in signs.endings),
        ]
    )
