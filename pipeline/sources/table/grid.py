"""Read rows of cells under a header: CSV and TSV here, and the header of a worksheet too."""

import csv
import re
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from functools import cache
from itertools import chain, islice, product
from typing import Any, NamedTuple

import polars as pl

from normalization.grammar.option_labels import LabelGrammar
from pipeline.sources.table.column_names import ROLES, list_names, pick
from pipeline.sources.table.guessing import guess_header, list_texts, write_header
from pipeline.sources.table.layout import ANSWER_ROLES, Layout, find_layout
from pipeline.sources.table.settings import Columns, TableSource
from pipeline.sources.table.sheet import SAMPLED_CELLS, Block, Cells, Sheet, Unreadable
from pipeline.sources.table.translations import Translations
from pipeline.util import limits
from schemas.errors import FileError
from schemas.ledger import Reason

DELIMITERS = ",;\t|"
# A row with a longer cell is no header, unless its names are usual ones.
MAX_NAME_CHARS = 40
ONE_WORD = re.compile(r"\w{0,12}")
Row = tuple[int, list[Any] | Unreadable]


class NoHeader(FileError):
    """No header was found. `likeness` says how much the best row looked like one, to choose the message."""

    def __init__(self, cause: str, likeness: tuple[bool, int]) -> None:
        super().__init__(cause)
        self.likeness = likeness


class Header(NamedTuple):
    """The names of a grid's columns."""

    names: list[str]
    layout: Layout
    # How many of the grid's filled rows it takes, with any title above it.
    height: int
    remark: str | None = None


def read_delimited(text: str, source: TableSource, grammar: LabelGrammar) -> Sheet:
    """Read CSV or TSV. The delimiter is the one under which the file has a header."""
    csv.field_size_limit(limits.MAX_FILE_BYTES)
    lines = [line + "\n" for line in text.split("\n")]
    faults = []
    for guess, delimiter in product((False, True), DELIMITERS):
        try:
            header = _find_header(_list_top(_split_rows(lines, delimiter)), source, grammar, guess=guess)
        except NoHeader as fault:
            faults.append(fault)
        else:
            return _read_body("line", _split_rows(lines, delimiter), header, is_delimited=True)
    raise max(reversed(faults), key=lambda fault: fault.likeness)


def read_grid(
    unit: str,
    rows: Sequence[Row],
    source: TableSource,
    grammar: LabelGrammar,
    styles: Mapping[int, Mapping[int, Hashable]] | None = None,
) -> Sheet:
    """Read a worksheet, or JSON's list of lists. `styles` gives row -> column -> how the cell looks, if not plain."""
    try:
        header = _find_header(_list_top(rows), source, grammar, guess=False)
    except NoHeader:
        header = _find_header(_list_top(rows), source, grammar, guess=True)
    sheet = _read_body(unit, rows, header, is_delimited=False)
    columns = [header.names.index(name) for name in header.layout.option_columns if name in header.names]
    for number, cells in rows if styles else ():
        if styles and number in styles and isinstance(cells, list):
            looks = [styles[number].get(column) for column in columns if not _is_blank(cells[column : column + 1])]
            odd = [place for place, look in enumerate(looks) if look and looks.count(look) == 1]
            if len(odd) == 1 and len(set(looks)) == 2 and len(looks) > 2:
                sheet.singled[number] = odd[0]
    return sheet


def _list_filled(rows: Iterable[Row]) -> Iterator[Row]:
    return (row for row in rows if isinstance(row[1], Unreadable) or not _is_blank(row[1]))


def _list_top(rows: Iterable[Row]) -> list[Row]:
    return list(islice(_list_filled(rows), limits.MAX_TITLE_ROWS + 1))


def _read_body(unit: str, rows: Iterable[Row], found: Header, *, is_delimited: bool) -> Sheet:
    header, layout, filled = found.names, found.layout, islice(_list_filled(rows), found.height, None)
    width = len(header)
    if repeated := [name for name in layout.used if header.count(name) > 1]:
        raise FileError(f'{header.count(repeated[0])} columns are named "{repeated[0]}"; rename all but one.')
    # A layout has other names than the header where the columns are by language. Then all of them are kept.
    used = layout.used if set(layout.used) <= set(header) else [name for name in header if name]
    # A row that ends before its key may have lost an option, and would offer the key in its place.
    keys = [name for role in ANSWER_ROLES for name in layout.roles.get(role, ()) if name in header]
    needed = max((header.index(name) + 1 for name in keys), default=0)
    body = list(filled)
    usual = Counter(len(cells) for _, cells in body if isinstance(cells, list)).most_common(1)
    # Where the last column may be empty, an empty cell too many can hide a shift.
    may_hide = any(isinstance(cells, list) and len(cells) == width and _is_blank(cells[-1:]) for _, cells in body)
    numbers, kept, faults = [], [], {}
    for number, cells in body:
        if isinstance(cells, Unreadable):
            faults[number] = cells
        elif is_delimited and (
            len(cells) < needed
            or (len(cells) > width and (not _is_blank(cells[width:]) or (may_hide and len(cells) != usual[0][0])))
        ):
            faults[number] = Unreadable(
                f"it has {len(cells)} cells under a header of {width}; look for a lost or unquoted delimiter."
            )
        elif cells[:width] != header:  # Files that were joined repeat their header.
            numbers.append(number)
            kept.append(cells + [None] * (width - len(cells)) if len(cells) < width else cells)
    columns: dict[str, Cells] = {
        name: [cells[place] for cells in kept[:SAMPLED_CELLS]] for place, name in enumerate(header) if name
    }
    for name in used:
        place = header.index(name)
        columns[name] = [cells[place] for cells in kept]
    return Sheet(unit, [Block(pl.Series(numbers, dtype=pl.UInt32), columns)], faults, remark=found.remark)


def _is_blank(cells: Sequence[Any]) -> bool:
    return all(cell is None or (isinstance(cell, str) and not cell.strip()) for cell in cells)


def _find_header(top: Sequence[Row], source: TableSource, grammar: LabelGrammar, *, guess: bool) -> Header:
    """The first row whose names give a layout. With `guess`, the cells below may help, or stand without a header."""
    if not top:
        raise FileError("it is empty.", Reason.NO_QUESTIONS)
    rows = [cells if isinstance(cells, list) else [] for _, cells in top]
    if source.header:
        if len(source.header) not in map(len, rows):
            raise NoHeader(f"no row has the {len(source.header)} cells that `header` names.", (False, 0))
        return Header(list(source.header), _find_any_layout(source.header, rows, source, grammar), 0)
    faults = [NoHeader("it has no header.", (False, 0))]
    for place, cells in enumerate(rows):
        if len(cells) > limits.MAX_COLUMNS:
            raise NoHeader(f"it has more than {limits.MAX_COLUMNS:,} columns.", (False, len(cells)))
        names = [cell if isinstance(cell, str) else "" for cell in cells]
        usual = bool(pick(names, _list_usual_names()))
        try:
            if guess and max(map(len, names), default=0) <= MAX_NAME_CHARS:
                return Header(names, _find_any_layout(names, rows[place + 1 :], source, grammar), place + 1)
            return Header(names, find_layout(names, source.columns, grammar), place + 1)
        except FileError as error:
            example = ["question", *"ABCDE"[: max(len(names) - 2, 0)], "answer", *[""] * (len(names) - 7)]
            advice = "" if usual else f" If it has no header, name its columns, as in {write_header(example)}."
            faults.append(NoHeader(f"{error}{advice}", (usual, len(names))))
    if guess and source.columns == Columns() and (header := _guess_header(rows, source, grammar)):
        return header
    raise max(faults, key=lambda fault: fault.likeness)


@cache
def _list_usual_names() -> tuple[str, ...]:
    return tuple(chain(*map(list_names, ROLES)))


def _find_any_layout(
    names: Sequence[str], below: Sequence[Sequence[Any]], source: TableSource, grammar: LabelGrammar
) -> Layout:
    """The layout of these columns, or of one language's if they are by language."""
    samples = {name: [cells[place] for cells in below if place < len(cells)] for place, name in enumerate(names)}
    translations = Translations(grammar.profile)
    for code in translations.list_languages(names)[:1]:
        own = translations.pick_fields(samples, code)
        if pick(own, list_names("question")) and not pick(names, list_names("question")):
            samples = own
    layout = find_layout(list(samples), source.columns, grammar, samples)
    # A row of data, such as one whose options are "1" to "4", must not pass for a header.
    are_numbers = bool(layout.option_columns) and all(map(str.isdecimal, layout.option_columns))
    if "question" in layout.guessed and not source.header and are_numbers:
        raise FileError("it has no header.")
    return layout


def _guess_header(rows: Sequence[Sequence[Any]], source: TableSource, grammar: LabelGrammar) -> Header | None:
    width = max(Counter(map(len, rows)).items(), key=lambda pair: (pair[1] >= len(rows) / 4, pair[0]))[0]
    whole = [[*cells, *[None] * (width - len(cells))] for cells in rows if width / 2 < len(cells) <= width]
    names = guess_header(whole, grammar)
    if not names or not ("answer" in names or source.answer):
        return None
    # Above the first stem, there may be a title, or a header in words that we do not know.
    stems = (
        "".join(list_texts(cells[names.index("question") :][:1])) if len(cells) > width / 2 else "" for cells in rows
    )
    height = next((place for place, stem in enumerate(stems) if not ONE_WORD.fullmatch(stem)), 0)
    remark = f"has no header that we know, and was read as with {write_header(names)}; check that."
    return Header(names, find_layout(names, source.columns, grammar), height, remark)


def _split_rows(lines: list[str], delimiter: str) -> Iterator[Row]:
    """Split lines into rows of cells. A stray quotation mark spoils only its own line, and not the lines below it."""
    start = width = 0
    while start < len(lines):
        first = start
        following = (lines[number] for number in range(first, len(lines)))
        reader = csv.reader(following, delimiter=delimiter, strict=True, skipinitialspace=True)
        try:
            for cells in reader:
                end = first + reader.line_num
                if end - start > 1 and _swallows_rows(lines[start:end], delimiter, width):
                    raise csv.Error
                width = max(width, len(cells)) if start <= limits.MAX_TITLE_ROWS else width
                yield start + 1, cells
                start = end
        except csv.Error:
            # Writers that quote nothing leave a cell such as: "Abai" is a novel by whom?
            cells = lines[start].removesuffix("\n").split(delimiter)
            whole = len(cells) == width and not any(cell.count('"') % 2 for cell in cells)
            start += 1
            yield start, cells if whole else Unreadable("a quotation mark is not closed, or not doubled inside a cell.")


def _swallows_rows(lines: list[str], delimiter: str, width: int) -> bool:
    """Whether a "cell" of several lines is whole rows between two stray marks, such as an opener and an inch sign."""
    # A comma in prose has a space after it.
    counts = {line.count(delimiter) - line.count(f"{delimiter} ") for line in lines if line.strip()}
    return width > 3 and counts == {width - 1}
