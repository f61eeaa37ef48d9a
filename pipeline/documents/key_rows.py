"""Read the rows of a list of keys: pairs, a grid, a column for each variant, or entries with explanations."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise
from typing import NamedTuple

from normalization.grammar.key_entries import UNKNOWN, is_key_cell, match_long_entry, read_number_cell, split_entries
from normalization.grammar.option_labels import LabelGrammar
from pipeline.documents.cues import Cues
from pipeline.documents.lines import FIGURE, Link
from pipeline.documents.pieces import Piece

MAX_EXPLANATION_LINES = 30
MAX_ROW_CHARS = 20_000
MAX_HEADING_CHARS = 100
MAX_VARIANTS = 30
MAX_CELL_CHARS = 12
DIGIT = re.compile(r"\d")


@dataclass(slots=True)
class TextRow:
    """A line, or a table's row, with its cells by column."""

    pieces: list[Piece]
    cells: dict[int, str]
    text: str

    def split(self) -> dict[int, str]:
        """Its cells, or else its words."""
        return self.cells or dict(enumerate(re.sub(r",\s+", ",", self.text).replace("|", " ").split()))


class KeyEntry(NamedTuple):
    """A number and its key. `variant` is the name of its row or column, in a grid that has several."""

    variant: str
    number: str
    key: str


# The entries that were read, and the place of the row after them.
Region = tuple[list[KeyEntry], int]


def list_text_rows(pieces: Sequence[Piece]) -> list[TextRow]:
    """Join the pieces of each table's row."""
    rows = []
    for row, group in groupby(pieces, key=lambda piece: piece.row):
        if not row:
            rows += [TextRow([piece], {}, piece.text.strip(FIGURE)) for piece in group]
            continue
        own, typed = list(group), dict[int, str]()
        for piece in own:
            column = piece.line.cell.column if piece.line.cell else 0
            # A stamp or a watermark may lie over the keys.
            typed[column] = f"{typed.get(column, '')} {piece.text.replace(FIGURE, '')}".strip()
        cells = {column: text for column, text in typed.items() if text}
        rows.append(TextRow(own, cells, "\t".join(cells.values())))
    return rows


class KeyRows:
    """Reads entries from a document's rows. Each method starts at the row `at`."""

    def __init__(self, rows: Sequence[TextRow], labels: LabelGrammar, cues: Cues) -> None:
        self._rows, self._labels, self._cues = rows, labels, cues

    def read_bare(self, at: int) -> Region:
        """The rows that hold nothing but numbers and keys."""
        entries: list[KeyEntry] = []
        if self._rows[at].pieces[0].link is Link.WRAPPED and len(self._rows[at].text) < 8:
            return entries, at
        is_upside_down = self._has_keys_above(at)
        while at < len(self._rows) and len(self._rows[at].text) <= MAX_ROW_CHARS:
            # A grid has more questions than variants, whichever way it lies.
            ways = self._read_key_column(at), self._read_grid(at), self._read_columns(at)
            found, end = max(ways, key=lambda way: len({entry.number for entry in way[0]}))
            if not found:
                found, end = self.read_pairs(at, may_lead=not entries), at + 1
            if not found:
                break
            entries += [entry._replace(key=UNKNOWN) for entry in found] if is_upside_down else found
            at = end
        return entries, at

    def _has_keys_above(self, at: int) -> bool:
        """Whether a grid opens with a row of letters, so that each number may stand under its key."""
        if not at or not 2 < len(self._rows[at - 1].cells) == len(self._rows[at].cells):
            return False
        above, own = self._rows[at - 1].cells.values(), self._rows[at].cells.values()
        return all(is_key_cell(text, digits=False) for text in above) and all(map(str.isdecimal, own))

    def read_pairs(self, at: int, *, may_lead: bool) -> list[KeyEntry]:
        """The entries of one row. With `may_lead`, words such as "Answers:" may stand before them."""
        row = self._rows[at]
        if not DIGIT.search(row.text, 0, MAX_HEADING_CHARS):
            return []
        lead, colon, _ = row.text[:MAX_HEADING_CHARS].replace("：", ":").partition(":")
        has_lead = may_lead and colon and (self._cues.key_heading.search(lead) or self._cues.variant.search(lead))
        pairs = _pair_cells(row.cells) or split_entries(
            row.text[len(lead) + 1 :] if has_lead else row.text, self._labels.alphabets.known
        )
        # "1. B   1. D" has a column for each variant.
        is_columns = len(pairs) > 1 and len({number for number, _ in pairs}) == 1
        return [KeyEntry(f"column {n}" * is_columns, *pair) for n, pair in enumerate(pairs, 1)]

    def _read_grid(self, at: int) -> Region:
        """A row of numbers over one row of keys, or over one for each variant."""
        top = self._rows[at]
        if len(re.findall(r"\d+", top.text[:200])) < 2:
            return [], at
        cells = top.split()
        numbers = {column: number for column, text in cells.items() if (number := read_number_cell(text)) is not None}
        values = list(numbers.values())
        if len(values) < 2 or len(cells) - len(values) > 3 or values != list(range(values[0], values[0] + len(values))):
            return [], at
        # "1 - 2" is an entry.
        if any(min(numbers) < column < max(numbers) for column in cells.keys() - numbers.keys()) and len(values) == 2:
            return [], at
        # So is the row "1 | 2" over rows that begin with 2 and 3.
        firsts = [read_number_cell(next(iter(row.split().values()), "")) for row in self._rows[at + 1 : at + 3]]
        if len(cells) == 2 and firsts == [values[0] + 1, values[0] + 2]:
            return [], at
        named: list[tuple[str, list[str]]] = []
        for row in self._rows[at + 1 : at + 1 + MAX_VARIANTS]:
            below = row.split()
            if row.cells and top.cells:
                keys = [below.get(column, "") for column in numbers]
                name = " ".join(text for column, text in below.items() if column < min(numbers))
            else:
                keys, name = list(below.values())[-len(values) :], " ".join(list(below.values())[: -len(values)])
            is_counting = list(map(read_number_cell, keys)) == [values[-1] + step for step in range(1, len(keys) + 1)]
            # A letter before the keys would be one key too many.
            is_long = not row.cells and is_key_cell(name.rpartition(" ")[2], digits=False)
            is_keys = len(keys) == len(values) and sum(map(is_key_cell, keys)) > 0.7 * len(keys)
            if not is_keys or is_counting or (is_long and not self._cues.variant.search(name)):
                break
            named.append((name, [key if is_key_cell(key) else UNKNOWN for key in keys]))
        names = self._name_variants([name for name, _ in named])
        entries = [
            KeyEntry(name, str(number), key)
            for name, (_, keys) in zip(names, named, strict=True)
            for number, key in zip(values, keys, strict=True)
            if name is not None
        ]
        return entries, at + 1 + len(named)

    def _read_columns(self, at: int) -> Region:
        """A header that names variants, over rows that each give a number and a key for every variant."""
        header = list(self._rows[at].cells.values()) or self._rows[at].text.split("\t")
        entries: list[KeyEntry] = []
        end = at + 1
        while len(header) > 1 and end < len(self._rows):
            first, *keys = self._rows[end].split().values() or [""]
            number = read_number_cell(first)
            is_keys = len(keys) > 1 and all(is_key_cell(key, digits=False) for key in keys)
            if number is None or not is_keys or len(keys) not in (len(header), len(header) - 1):
                break
            names = self._name_variants(header[-len(keys) :])
            entries += [
                KeyEntry(name, str(number), key) for name, key in zip(names, keys, strict=True) if name is not None
            ]
            end += 1
        return (entries, end) if end > at + 2 else ([], at)

    def _read_key_column(self, at: int) -> Region:
        """A table in which one column is named "Answer", beside others such as "Points" or "Student's answer"."""
        header, cues = self._rows[at].cells, self._cues
        if len(header) < 3 or len(self._rows[at].text) > 2 * MAX_HEADING_CHARS:
            return [], at
        named = [column for column, name in header.items() if cues.key_heading.search(name)]
        named = [column for column in named if cues.correct.search(header[column])] or named
        if len(named) != 1 or any(map(cues.variant.search, header.values())):
            return [], at
        entries: list[KeyEntry] = []
        for place in range(at + 1, len(self._rows)):
            cells = self._rows[place].cells
            number, key = read_number_cell(cells.get(min(header), "")), cells.get(named[0], "")
            # A row with long cells is a whole question.
            if number is None or any(len(text) > MAX_CELL_CHARS for text in cells.values()):
                break
            entries.append(KeyEntry("", str(number), key if is_key_cell(key) else UNKNOWN))
        is_counted = all(int(one.number) < int(two.number) for one, two in pairwise(entries))
        is_list = len(entries) > 2 and is_counted and 2 * sum(entry.key != UNKNOWN for entry in entries) > len(entries)
        return (entries, at + 1 + len(entries)) if is_list and len(header) < 6 else ([], at)

    def _name_variants(self, names: Sequence[str]) -> list[str | None]:
        """The name of each row or column of keys. Beside one that is named "Answer", the others hold no keys."""
        answers = [bool(self._cues.key_heading.search(name)) for name in names]
        if len(names) == 1 or (sum(answers) == 1 and not any(map(self._cues.variant.search, names))):
            return ["" if is_answer or len(names) == 1 else None for is_answer in answers]
        return [name or f"row {place}" for place, name in enumerate(names, 1)]

    def read_long(self, at: int, *, any_text: bool) -> Region:
        """Entries that go on after their key, perhaps with lines of explanation: "12. B) Volga. It flows…".

        With `any_text`, an entry may also be the text of the right option.
        """
        entries: list[KeyEntry] = []
        end = at
        for place in range(at, len(self._rows)):
            text = self._rows[place].text
            entry = match_long_entry(text)
            if entry and (not entries or 0 < entry.number - int(entries[-1].number) <= 3):
                key = self._find_key(entry.rest, self._get_text(place + 1), is_option=self._opens_options(place + 1))
                if key or (any_text and entry.rest and entry.is_closed and text[0].isdigit()):
                    entries.append(KeyEntry("", str(entry.number), key or entry.rest))
                    end = place + 1 + bool(key and key not in text)
                    continue
            if place >= end and entries and self._opens_options(place):
                # These are questions again, and the last entry was a stem.
                return (entries[:-1], end - 1) if len(entries) > 3 else ([], at)
            is_named = place > 0 and self._cues.variant.search(self._rows[place - 1].text)
            if (
                not entries
                or place - end > MAX_EXPLANATION_LINES
                or (entry and entry.number == 1 and (place == end or is_named))
            ):
                break
        else:
            end = len(self._rows)
        return (entries, end) if len(entries) > 2 else ([], at)

    def goes_on(self, entries: Sequence[KeyEntry], end: int) -> bool:
        """Whether bare entries are followed by one that has words, or that stands under an explanation."""
        later = (match_long_entry(row.text) for row in self._rows[end : end + MAX_EXPLANATION_LINES])
        return any(entry and str(entry.number - 1) == entries[-1].number for entry in later)

    def _find_key(self, rest: str, below: str, *, is_option: bool) -> str | None:
        """The key after an entry's number, or in a key line under it."""
        for text in (rest, below):
            opening, is_own = text[:MAX_HEADING_CHARS], text is rest
            if key := self._cues.key_line.match(text):
                return key["key"] or None
            inner = self._cues.key_in_line.search(opening) or self._cues.keys_in_line.search(opening)
            if inner and (is_own or not match_long_entry(text)):
                return text[inner.end() :].strip(" ;") or None
            # Under "B 1", the line "C 2" is the next entry, and its letter is no key of this one.
            if not is_own and match_long_entry(text):
                return None
            label = self._labels.match(opening + " ", slips=True)
            if label and not label.name.isdecimal() and (is_own or (not rest and len(text) < 4 and not is_option)):
                after = text[label.end :]
                # In "12 B 1", a mark scheme gives the points.
                if not after or after.isdecimal() or "\t" in text[: label.end]:
                    return label.printed
                if label.closer in (")", "]") or after[0] == "(" or (label.closer in (*".:-",) and label.spaced):
                    return text.partition("\t")[0]
        return None

    def _opens_options(self, at: int) -> bool:
        found = (self._labels.match(self._get_text(place).lstrip("*+-• ") + " ", slips=True) for place in (at, at + 1))
        return all(
            label and not label.name.isdecimal() and place in self._labels.alphabets.list_places(label.name)
            for place, label in enumerate(found)
        )

    def _get_text(self, at: int) -> str:
        return self._rows[at].text if at < len(self._rows) else ""


def _pair_cells(cells: dict[int, str]) -> list[tuple[str, str]]:
    """Number and key cells side by side. A key's cell may be empty, or hold a word such as "void"."""
    pairs, rest = [], dict(cells)
    while rest:
        column = next(iter(rest))
        number, key = read_number_cell(rest.pop(column)), rest.pop(column + 1, "")
        if number is None:
            return []
        pairs.append((str(number), key if is_key_cell(key) else UNKNOWN))
    return pairs if 2 * sum(key != UNKNOWN for _, key in pairs) > len(pairs) else []
