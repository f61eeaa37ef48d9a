"""Tell what columns hold from their cells, where their names do not say it.

A guess is made only when one reading fits, and the user is told of it.
"""

import json
import re
from collections.abc import Mapping, Sequence
from statistics import mean
from string import ascii_uppercase

from normalization.grammar.keys import KeyKind, KeyReader, WrittenKey
from normalization.grammar.option_labels import LabelGrammar
from pipeline.sources.table.sheet import spell

# The first cells of each column.
Samples = Mapping[str, Sequence[object]]
MOSTLY = 0.8
FEWEST_ROWS = 3


def list_texts(cells: Sequence[object]) -> list[str]:
    """The cells as text. One that holds none is empty."""
    return [text.strip() if isinstance(text := spell(cell), str) else "" for cell in cells]


def is_usual(flags: Sequence[object]) -> bool:
    """Whether there are any, and most are true."""
    return bool(flags) and sum(map(bool, flags)) >= MOSTLY * len(flags)


def holds_sentences(cells: Sequence[object]) -> bool:
    """Whether a column could hold questions: its texts have several words, and differ from row to row."""
    texts = list_texts(cells)
    is_sentence = [bool(re.search(r"\w\W+\w.*\w\W*\w|[^\x00-\u0dff]{5}|\?$", text, re.DOTALL)) for text in texts]
    is_name = [bool(re.fullmatch(r"[!-~]+\w", text)) for text in texts]
    return is_usual(is_sentence) and not is_usual(is_name) and 2 * len(set(texts)) > len(texts)


def guess_question(samples: Samples) -> str | None:
    """The only column of sentences, or the only one of several whose sentences ask."""
    names = [name for name, cells in samples.items() if holds_sentences(cells)]
    if len(names) > 1:
        asking = {
            name: [bool(re.search(r"[?؟？:：]\s*$", text)) for text in list_texts(samples[name])] for name in names
        }
        names = [name for name in names if mean(asking[name]) >= 0.4]
    return names[0] if len(names) == 1 else None


def guess_options(samples: Samples, grammar: LabelGrammar | None = None) -> str | None:
    """The only column whose cells are lists of three to eight entries, or, given a grammar, lines with labels."""

    def holds_options(cell: object) -> bool:
        if isinstance(cell, str) and grammar:
            return cell.count("\n") > 1 and grammar.split(cell.strip().splitlines()[:8]) is not None
        return isinstance(cell, list | dict) and 3 <= len(cell) <= 8

    names = [name for name, cells in samples.items() if is_usual(list(map(holds_options, cells)))]
    return names[0] if len(names) == 1 else None


def guess_separator(cells: Sequence[object]) -> str | None:
    """The sign that parts nearly every cell into the same number of options, in cells that are no lists."""
    texts = [text for text in list_texts(cells) if text]
    if len(texts) < FEWEST_ROWS or any("\n" in text or text[0] + text[-1] in ("[]", "{}") for text in texts):
        return None
    fitting = (
        sign for sign in ("||", "|", ";") for count in (3, 4) if is_usual([text.count(sign) == count for text in texts])
    )
    return next(fitting, None)


def could_be_key(text: str, options: Sequence[str], reader: KeyReader) -> bool:
    """Whether `text` names one of the options, as a letter, a number or its text."""
    key = WrittenKey(text, options)
    return not reader.depends_on_text(key) or reader.read(key).kind in (KeyKind.ONE, KeyKind.SEVERAL)


def guess_header(rows: Sequence[Sequence[object]], grammar: LabelGrammar) -> list[str] | None:
    """Names for the columns of a table that has no header: a question, its options, and perhaps its key."""
    columns = [list_texts(cells) for cells in zip(*rows, strict=True)]
    if len(rows) < FEWEST_ROWS:
        return None
    keys = [place for place in range(len(columns)) if _holds_letters(columns[place], grammar)]
    keys = keys or [place for place in range(len(columns)) if _repeats_an_option(place, columns)]
    free = [place for place, texts in enumerate(columns) if place not in keys and any(texts)]
    question = next((place for place in free if holds_sentences(columns[place])), None)
    if question is None:
        return None
    later = [place for place in free if place > question]
    options = _find_labelled(later, columns, grammar) or _find_alike(later, columns)
    if len(options) < 3 or any(holds_sentences(columns[place]) for place in later if place < options[0]):
        return None
    if not keys:
        keys = [place for place in later if place == options[-1] + 1 and _holds_places(columns[place], len(options))]
    # A column that was repeated by a key is an option itself.
    if len(keys) > 1:
        return None
    names = {question: "question"} | dict(zip(options, ascii_uppercase, strict=False)) | dict.fromkeys(keys, "answer")
    return [names.get(place, "") for place in range(len(columns))]


def write_header(names: Sequence[str]) -> str:
    """The line for project.toml."""
    return f"header = {json.dumps(list(names), ensure_ascii=False)}"


def _holds_letters(texts: Sequence[str], grammar: LabelGrammar) -> bool:
    places = [
        grammar.alphabets.list_places(text.strip("(). ").casefold()) if text[:1].isalpha() else set() for text in texts
    ]
    return is_usual([place and min(place) < 5 for place in places]) and len(set(texts)) > 1


def _holds_places(texts: Sequence[str], count: int) -> bool:
    return (
        is_usual([text.isdecimal() and len(text) == 1 and int(text) <= count for text in texts]) and len(set(texts)) > 1
    )


def _repeats_an_option(place: int, columns: Sequence[Sequence[str]]) -> bool:
    """Whether each cell is the text of another cell in its row, and not always in the same column."""
    twins = [
        next((other for other, text in enumerate(row) if other != place and text and text == row[place]), None)
        for row in zip(*columns, strict=True)
    ]
    return is_usual([twin is not None for twin in twins]) and len(set(twins) - {None}) > 1


def _find_labelled(places: Sequence[int], columns: Sequence[Sequence[str]], grammar: LabelGrammar) -> list[int]:
    """The columns whose cells begin with the first label, the second, and so on."""
    found: list[int] = []
    for place in places:
        labels = [grammar.match(text) for text in columns[place] if text]
        if is_usual([label and len(found) in grammar.alphabets.list_places(label.name) for label in labels]):
            found.append(place)
    return found if len(found) > 2 else []


def _find_alike(places: Sequence[int], columns: Sequence[Sequence[str]]) -> list[int]:
    """The adjacent columns whose texts are about equally long and varied. An explanation or a topic is not."""
    found: list[int] = []
    for place in places:
        texts = [text for text in columns[place] if text]
        lengths = [mean(map(len, filter(None, columns[other]))) for other in (*found, place)]
        is_alike = max(lengths) <= 2 * min(lengths) + 2 and (not found or place == found[-1] + 1)
        is_key = len(found) > 2 and _holds_places(columns[place], len(found))
        if is_key or not is_alike or (3 * len(set(texts)) <= len(texts) and len(found) != 3):
            break
        found.append(place)
    return found if len(found) <= 5 else []
