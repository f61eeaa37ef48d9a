"""Find the shipped word lists, and fill a profile's settings from them."""

import re
from collections.abc import Iterable
from functools import cache
from itertools import chain
from pathlib import Path
from typing import Any

from normalization.locales import look_up_language
from schemas.evaluation import Wording
from schemas.profile import Profile
from schemas.settings import parse, read_toml
from schemas.text import OptionWords
from schemas.words import WordList

LANGUAGES = Path(__file__).with_name("languages")
ENGLISH = "en"


def list_languages() -> list[str]:
    """The codes of the languages that have a shipped word list."""
    return sorted(path.stem for path in LANGUAGES.glob("*.toml"))


def find_language_file(tag: str) -> Path | None:
    """The shipped file for a language tag, if there is one."""
    if tag in list_languages():
        return LANGUAGES / f"{tag}.toml"
    language = look_up_language(tag)
    paths = (LANGUAGES / f"{name}.toml" for name in (language.list_names if language else ()))
    return next((path for path in paths if path.exists()), None)


@cache
def load_words(tag: str) -> WordList:
    """One language's own words. The list is empty for a language that has none."""
    path = find_language_file(tag)
    return _name_columns(parse(WordList, read_toml(path)["words"], path)) if path else WordList()


@cache
def load_all_words() -> WordList:
    """The words of every shipped language, English first. One language's word may mean something else in another."""
    return join_words(map(load_words, (ENGLISH, *list_languages())))


def join_words(lists: Iterable[WordList]) -> WordList:
    """One list with the words of all, in order and without repeats."""
    every = (WordList(), *lists)
    joined: dict[str, Any] = {}
    for name, empty in every[0]:
        values = [getattr(words, name) for words in every]
        if isinstance(empty, dict):
            keys = _join(*values)
            joined[name] = {key: _join(*(value[key] for value in values if key in value)) for key in keys}
        else:
            joined[name] = _join(*values) if isinstance(empty, tuple) else next(filter(None, values), empty)
    return WordList.model_construct(**joined)


def add_words(profile: Profile) -> Profile:
    """The profile with the words of its languages, and with the settings that follow from those words."""
    pages, text = profile.pages, profile.text
    by_language = {tag: load_words(tag) for tag in profile.languages}
    by_language[profile.language] = join_words((_name_columns(profile.words), by_language[profile.language]))
    own = join_words(by_language.values())
    given = {name: getattr(pages, f"{name}_words") for name in ("question", "answer", "passage")}
    words = join_words((own, WordList.model_validate(given), *map(load_words, (*own.also, ENGLISH))))
    words = words.model_copy(update={"negations": own.negations})
    prompts = {tag: _make_prompt(each) for tag, each in by_language.items() if each.instruction}
    negations = profile.matching.negations or tuple(word for word in own.negations if " " not in word)
    knows_options = bool(text.options.none or text.options.all)
    return profile.model_copy(
        update={
            "words": words,
            "unlisted": tuple(tag for tag, each in by_language.items() if not (knows_options or each.none or each.all)),
            "option_labels": _join(profile.option_labels, own.labels),
            "text": text.model_copy(
                update={
                    "options": _add_option_words(text.options, words),
                    "question_words": _join(text.question_words, _escape(words.question)),
                }
                | {name: _join(getattr(text, name), patterns) for name, patterns in _load_english_cues().items()}
            ),
            "pages": pages.model_copy(update={f"{name}_words": getattr(words, name) for name in given}),
            "matching": profile.matching.model_copy(update={"negations": negations}),
            "evaluation": profile.evaluation.model_copy(update={"prompts": prompts | profile.evaluation.prompts}),
        }
    )


@cache
def _load_english_cues() -> dict[str, tuple[str, ...]]:
    """The patterns in the [text] of English. Every profile has them, since papers in any language slip into English."""
    text = read_toml(LANGUAGES / f"{ENGLISH}.toml")["text"]
    return {name: tuple(patterns) for name, patterns in text.items() if isinstance(patterns, list)}


def _name_columns(words: WordList) -> WordList:
    """Let the words name their columns. Only the first word for a question does: "Q No" heads a column of numbers."""
    columns = {
        "question": words.question[:1],
        # "Correct answer" is likelier to be the key than "Answer".
        "answer": tuple(sorted(words.answer, key=len, reverse=True)),
        # One letter, such as the Vietnamese "Ý", is too easily the start of something else.
        "option": tuple(word for word in words.option if len(word) > 1),
        "subject": words.subject,
        "level": (*words.level[:1], *words.grade[:1]),
    }
    return join_words((words, WordList.model_construct(columns=columns)))


def _add_option_words(options: OptionWords, words: WordList) -> OptionWords:
    added = {name: getattr(words, name) for name in ("none", "all", "both", "these", "above", "positions")} | {
        "joiners": _escape(words.joiners),
        "nouns": _escape((*words.option, *words.answer, *words.key_heading)),
        "fillers": (*words.fillers, *_escape((*words.correct, *words.linking))),
    }
    return options.model_copy(update={name: _join(getattr(options, name), more) for name, more in added.items()})


def _make_prompt(words: WordList) -> Wording:
    names = ("subject", "level", "question", "answer")
    return Wording(
        instruction=words.instruction, **{name: getattr(words, name)[0] for name in names if getattr(words, name)}
    )


def _escape(phrases: Iterable[str]) -> tuple[str, ...]:
    """Patterns for plain phrases, the longest first, so that "Question" is tried before "Q"."""
    return tuple(re.escape(phrase).replace("\\ ", " ") for phrase in sorted(phrases, key=len, reverse=True))


def _join(*lists: Iterable[Any]) -> tuple[Any, ...]:
    return tuple(dict.fromkeys(chain(*lists)))
