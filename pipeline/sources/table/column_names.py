"""The usual names of a table's columns. They are known in every shipped language, whatever the project's own."""

import re
from functools import cache

from normalization.profiles.word_lists import join_words, load_all_words
from schemas.words import WordList

# In the order in which they take a column.
ROLES = (
    *("question", "options", "answer_letter", "answer_number", "answer", "answer_text", "id", "passage", "subject"),
    *("level", "language", "url", "document", "page", "number", "needs_figure", "split", "config"),
)


@cache
def list_names(role: str, own: WordList | None = None) -> tuple[str, ...]:
    """The names of a column, likeliest first. `own` is a profile's words, which may add names."""
    words = join_words((load_all_words(), own)) if own else load_all_words()
    vague = words.list_columns("vague_key") if role == "answer" else ()
    return (*(name for name in words.list_columns(role) if name.casefold() not in vague), *vague)


def read_flag(cell: str) -> bool | None:
    """Whether a cell in lower case says yes or no. None if it says neither."""
    if cell in list_noes():
        return False
    return True if cell in ("1", "1.0", "+", "x", *load_all_words().yes) else None


@cache
def list_noes() -> tuple[str, ...]:
    """Everything that a cell in lower case may say for no."""
    return ("", "0", "0.0", "-", *load_all_words().no)


@cache
def compile_option_word() -> re.Pattern[str]:
    """Matches "Option " at the start of a key such as "Option B"."""
    words = "|".join(map(re.escape, sorted(list_names("option"), key=len, reverse=True)))
    return re.compile(rf"^(?:{words})[\s_:.-]*(?=\S)", re.IGNORECASE)


def is_like_a_key(name: str) -> bool:
    """Whether a column's name holds a word for "answer" or "correct", as "Answer (final)" does."""
    words = [word for word in list_names("answer") if len(word) > 3 and word not in list_names("vague_key")]
    return any(word.casefold() in name.casefold() for word in (*words, *list_names("like_a_key")))


@cache
def describe_saved_date() -> str:
    """A pattern for what a spreadsheet makes of "1-5" or "1/2" when it saves a CSV file, such as "5-Jan"."""
    month = f"({'|'.join(map(re.escape, load_all_words().months))})"
    return rf"(?i)^(\d\d?-{month}|{month}-\d\d|\d\d\.{month})$"
