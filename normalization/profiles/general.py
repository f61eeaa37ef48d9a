"""The profile of a language that has no file: facts from the standards, the general taxonomy, and its word list."""

from pathlib import Path
from typing import Any

from normalization.locales import UNSPACED_SCRIPTS, Language
from normalization.profiles.word_lists import ENGLISH, join_words, load_words
from schemas.settings import read_toml

TAXONOMY = Path(__file__).with_name("shared") / "labels.toml"


def describe_language(language: Language) -> dict[str, Any]:
    """The settings of the language's general profile, as if they were read from a file."""
    return {
        "name": language.tag,
        "languages": {language.tag: language.name},
        "direction": language.direction,
        "script": language.script,
        "digits": language.digits,
        "labels": _translate_taxonomy(language.tag),
        "text": {"spaces": language.script not in UNSPACED_SCRIPTS, "cautious": True},
        "matching": {"decimal_comma": language.decimal_comma},
    }


def _translate_taxonomy(tag: str) -> dict[str, Any]:
    """The general taxonomy, with the language's names for its subjects and levels."""
    labels: dict[str, Any] = read_toml(TAXONOMY)["labels"]
    own = load_words(tag)
    known = join_words((own, *map(load_words, (*own.also, ENGLISH))))
    for kind, names, aliases in (("subdomains", own.subjects, known.subjects), ("levels", own.levels, known.levels)):
        for name, label in labels[kind].items():
            label["names"] = {tag: names[name][0]} if name in names and tag != ENGLISH else {}
            label["hints"] = [*label.get("hints", ()), *aliases.get(name, ())]
    labels["words"]["class"] = known.grade
    labels["joiners"] = known.joiners
    labels["filler"] += [*known.subject, *known.question, *known.variant, *known.grade, *known.key_heading]
    return labels
