"""Read the entries of a list of keys: "1-B, 2-C", "1-5: BCADA" or "12. B) Volga". Each is a number and a key."""

import re
from collections.abc import Collection
from typing import NamedTuple

# The key of an entry that was withdrawn or cannot be placed.
UNKNOWN = "?"
_LETTER = r"[^\W\d_\u4e00-\u9fff](?![^\W\d_])"
_LETTERS = rf"[(\[]?(?:{_LETTER}(?:\s?[,;/&+]\s?{_LETTER}){{0,5}}|[A-H]{{2,5}}(?!\w)|[А-Е]{{2,5}}(?!\w))[)\]]?"
_VOID = r"[*?×#]|[-–—](?=\s+\d|$)"
_SIGN = r"[.):=：、．）۔\-–—→]"
_WORD_BEFORE = r"(?:[^\W\d_]{1,12}\.?\s?)"
_GAP = r"[\s.,;，；、،|]*"
_PAIR = re.compile(
    rf"{_WORD_BEFORE}??[№#(]?(?P<number>\d{{1,5}}(?:\.\d{{1,3}}(?=\D{{1,4}}{_LETTER}))?)(?!\d)"
    rf"(?:\s*{_SIGN}{{1,2}}\s*\(?(?P<digit>[1-9])\)?(?!\d)"
    rf"|\s*{_SIGN}{{0,2}}\s*(?:(?P<key>{_LETTERS}|{_VOID})|(?P<word>[^\W\d_]{{2,15}}+))){_GAP}"
)
_BLOCK = re.compile(
    rf"(\d{{1,4}})\s?[-–—~～]{{1,2}}\s?(\d{{1,4}})\s*[.:：、]?\s*((?:[A-Ha-h][ ,]{{0,3}}){{2,20}}){_GAP}"
)
_LONG_ENTRY = re.compile(rf"{_WORD_BEFORE}?[№#(]?(\d{{1,5}})(?!\d)(\s*{_SIGN}{{1,2}}|\t)?\s*(\S.*)?")
_KEY = re.compile(rf"{_LETTERS}\.?|{_VOID}")
_NUMBER = re.compile(rf"{_WORD_BEFORE}?[№#(]?(\d{{1,5}}){_SIGN}?")


class LongEntry(NamedTuple):
    """A number, and whatever follows it."""

    number: int
    # Whether a sign or a tab stands between them.
    is_closed: bool
    rest: str


def split_entries(text: str, labels: Collection[str] = ()) -> list[tuple[str, str]]:
    """The numbers and keys of a line that holds nothing else. A word among many keys, such as "void", is UNKNOWN.

    `labels` are the profile's labels, of which some may be words.
    """
    entries: list[tuple[str, str]] = []
    place, words = len(text) - len(text.lstrip()), 0
    while place < len(text):
        if (block := _BLOCK.match(text, place)) and len(letters := re.findall(r"\w", block[3])) > 1:
            numbers = range(int(block[1]), int(block[2]) + 1)
            # With a letter too few or too many, none can be placed.
            keys = letters if len(letters) == len(numbers) else [UNKNOWN] * min(len(numbers), 20)
            entries += zip(map(str, numbers), keys, strict=False)
            place = block.end()
        elif (pair := _PAIR.match(text, place)) and not (pair["digit"] and re.fullmatch(r"\d+\.\d\W*", pair[0])):
            number = ".".join(str(int(part)) for part in pair["number"].split("."))
            key = pair["key"] or pair["digit"] or (pair["word"] if pair["word"] in labels else None)
            entries.append((number, key or UNKNOWN))
            place, words = pair.end(), words + (not key)
        else:
            return []
    return entries if 3 * words <= len(entries) - words else []


def match_long_entry(text: str) -> LongEntry | None:
    """The number that opens a line of a list, as in "12. B) Volga" or "Question 12: Answer B"."""
    match = _LONG_ENTRY.fullmatch(text)
    return LongEntry(int(match[1]), bool(match[2]), match[3] or "") if match else None


def read_number_cell(text: str) -> int | None:
    """The number in a cell that holds only a question's number."""
    match = _NUMBER.fullmatch(text)
    return int(match[1]) if match else None


def is_key_cell(text: str, *, digits: bool = True) -> bool:
    """Whether a cell holds only a key: one or more letters, a digit, or a sign for "withdrawn"."""
    return bool(_KEY.fullmatch(text)) or (digits and len(text) == 1 and text.isdecimal())
