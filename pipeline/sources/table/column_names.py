"""The usual names of a table's columns. They are known in every shipped language, whatever the project's own."""

import re
import unicodedata
from collections.abc import Iterable
from functools import cache, lru_cache

from normalization.profiles.word_lists import load_all_words
from schemas.words import WordList

# In the order in which they take a column.
ROLES = (
    *("question", "options", "answer_letter", "answer_number", "answer", "answer_text", "id", "passage", "subject"),
    *("level", "language", "url", "document", "page", "number", "needs_figure", "split", "config"),
)
_LATIN_ACCENTS, _NO_LETTER = re.compile(r"(?<=[a-z])[\u0300-\u036f]+"), re.compile(r"[\W_]")


@cache
def list_names(role: str, own: WordList | None = None) -> tuple[str, ...]:
    """The names of a column, likeliest first. `own` is a profile's words, which may add names."""

    def gather(role: str) -> dict[str, None]:
        return dict.fromkeys((*load_all_words().list_columns(role), *(own.list_columns(role) if own else ())))

    vague = gather("vague_key") if role == "answer" else {}
    return (*(name for name in gather(role) if name.casefold() not in vague), *vague)


def read_flag(cell: str) -> bool | None:
    """Whether a cell in lower case says yes or no. None if it says neither."""
    if cell in list_noes():
        return False
    return True if cell in ("1", "1.0", "+", "x", *load_all_words().yes) else None


@cache
def list_noes() -> tuple[str, ...]:
    """Everything that a cell in lower case may say for no."""
    return ("", "0", "0.0", "-", *load_all_words().no)


@lru_cache(maxsize=4096)
def fold(name: str) -> str:
    """A name without case, spaces, punctuation or Latin accents: "Option_A" and "option a" are one."""
    plain = _LATIN_ACCENTS.sub("", unicodedata.normalize("NFD", name.casefold())).replace("đ", "d")
    return _NO_LETTER.sub("", unicodedata.normalize("NFC", plain)) or name.strip()


@lru_cache(maxsize=256)
def list_folded(names: tuple[str, ...]) -> dict[str, int]:
    """Each folded name -> its rank."""
    return {word: rank for rank, word in enumerate(dict.fromkeys(map(fold, names)))}


def pick(names: Iterable[str], wanted: Iterable[str]) -> list[str]:
    """Those of `names` that are wanted, in the order of `wanted`."""
    ranks = list_folded(tuple(wanted))
    return sorted((name for name in names if fold(name) in ranks), key=lambda name: ranks[fold(name)])


@lru_cache(maxsize=4096)
def split_name(name: str) -> tuple[str, ...]:
    """The words of a name, in small letters: "correctAnswer_2" gives "correct", "answer" and "2"."""
    return tuple(re.findall(r"[^\W\d_]+|\d+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold()))


def is_made_of_key_words(name: str) -> bool:
    """Whether each word of a name is one for a key, as in "Choice" or "rightAnswerId". "User answer" has another."""
    words = load_all_words()
    main = list_folded((*list_names("answer"), *words.option, *words.correct, *list_names("like_a_key")))
    small = {
        word for role in ("answer_number", "answer_letter") for each in list_names(role) for word in split_name(each)
    }
    parts = list(map(fold, split_name(name)))
    # The word for "index" or "number" begins alike in many languages.
    rest = [part for part in parts if part not in main]
    return len(rest) < len(parts) and all(
        part in small or re.fullmatch(r"id|no|(ind[ei]|num)\w*", part) for part in rest
    )


def names_wrong_option(name: str) -> bool:
    """Whether a name is like "Wrong answer 2", "incorrect_answers" or "distractor1"."""
    return bool(pick(split_name(name), (*load_all_words().wrong, *list_names("wrong_option"))))


def is_like_a_key(name: str) -> bool:
    """Whether a column's name holds a word for "answer" or "correct", as "Answer (final)" does."""
    words = [word for word in list_names("answer") if len(word) > 3 and word not in list_names("vague_key")]
    return any(word.casefold() in name.casefold() for word in (*words, *list_names("like_a_key")))


@cache
def describe_saved_date() -> str:
    """A pattern for what a spreadsheet makes of "1-5" or "1/2" when it saves a CSV file, such as "5-Jan"."""
    month = f"({'|'.join(map(re.escape, load_all_words().months))})"
    return rf"(?i)^(\d\d?-{month}|{month}-\d\d|\d\d\.{month})$"
