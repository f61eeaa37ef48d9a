"""Read a workbook's cells as the text that its author saw.

Superscripts and subscripts stay, 1.50 and 007 keep their zeros, and a row with a picture needs a figure.
A cell whose text the spreadsheet replaced, by a date, an error or the result of a sum, holds its row.
Hidden rows and worksheets are held too, since their author may have withdrawn them.
"""

import re
from collections.abc import Hashable, Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import NamedTuple
from xml.etree.ElementTree import Element

from normalization.grammar.option_labels import LabelGrammar
from normalization.scripts import join_runs
from pipeline.documents.formats.office import Package, get_attribute, open_package
from pipeline.sources.table.grid import read_grid
from pipeline.sources.table.number_formats import BUILT_IN, DATE, show_number
from pipeline.sources.table.settings import TableSource
from pipeline.sources.table.sheet import Sheet, Unreadable
from pipeline.util import limits
from schemas.errors import FileError, suggest
from schemas.ledger import Reason

LAST_ROW = 1_048_576
Cell = str | Unreadable | None
ESCAPE = re.compile(r"_x(00[0-9A-Fa-f]{2})_")
# Excel works out a typed "-2+3" or "=1/2", and keeps only the result.
ARITHMETIC = re.compile(r"[\d\s.,+*/^()%<>=-]+")


def read_workbook(path: Path, source: TableSource, grammar: LabelGrammar) -> dict[str, Sheet | FileError]:
    """Each sheet that is not empty, or why it is no table of questions."""
    sheets: dict[str, Sheet | FileError] = {}
    with open_package(path) as package:
        parts, unseen, cells = _open_sheets(package)
        if source.sheet is not None and source.sheet not in parts:
            raise FileError(f'it has no sheet "{source.sheet}"; {suggest(source.sheet, parts)}')
        for name in parts if source.sheet is None else [source.sheet]:
            grid = _read_rows(package, parts[name], cells)
            try:
                sheet = read_grid(f"sheet {name}, row", list(grid.rows.items()), source, grammar, grid.styles)
                hidden = set(grid.rows) if name in unseen and source.sheet is None else grid.hidden
                sheets[name] = replace(sheet, pictured=grid.pictured, hidden=hidden)
            except FileError as error:
                if error.reason != Reason.NO_QUESTIONS:
                    sheets[name] = error
    return sheets


def read_cells(path: Path) -> dict[str, list[list[str | None]]]:
    """The rows of each sheet as plain text, with no header. A cell that cannot be read is "?"."""
    with open_package(path) as package:
        parts, _, cells = _open_sheets(package)
        sheets = {name: _read_rows(package, part, cells).rows.values() for name, part in parts.items()}
    return {
        name: [["?" if isinstance(cell, Unreadable) else cell for cell in row] for row in rows]
        for name, rows in sheets.items()
    }


def _open_sheets(package: Package) -> tuple[dict[str, str], set[str], "CellReader"]:
    """The part that holds each sheet, the names of the hidden sheets, and the reader of their cells."""
    book = package.find_parts()["officeDocument"]
    links = package.read_links(book)
    listed = list(package.parse(book).iter("sheet"))
    parts = {sheet.attrib["name"]: links[get_attribute(sheet, "id") or ""][1] for sheet in listed}
    if not parts:
        raise KeyError("sheet")
    unseen = {sheet.attrib["name"] for sheet in listed if sheet.get("state", "visible") != "visible"}
    return parts, unseen, CellReader(package, package.find_parts(book))


class Worksheet(NamedTuple):
    """The cells of one worksheet, by the number of their row."""

    rows: dict[int, list[Cell]]
    pictured: set[int]
    hidden: set[int]
    # Row -> column -> how the cell looks, if it is not plain.
    styles: dict[int, dict[int, Hashable]]


class CellReader:
    """Reads cells with one workbook's strings and styles."""

    def __init__(self, package: Package, parts: dict[str, str]) -> None:
        self.strings: list[str] = []
        # The strings that have bold or underlined parts from end to end.
        self.stressed: set[str] = set()
        for element in package.stream(parts["sharedStrings"]) if "sharedStrings" in parts else ():
            if element.tag == "si":
                runs = element.findall("r")
                if runs and all(_describe_font(run.find("rPr")) for run in runs):
                    self.stressed.add(str(len(self.strings)))
                self.strings.append(_read_string(element))
                element.clear()
        styles = package.parse(parts.get("styles"))
        codes = BUILT_IN | {
            int(code.attrib["numFmtId"]): code.get("formatCode", "") for code in styles.iterfind("numFmts/numFmt")
        }
        self.codes = [codes.get(int(style.get("numFmtId", 0)), "date") for style in styles.iterfind("cellXfs/xf")]
        fonts, fills = [_describe_font(font) for font in styles.iterfind("fonts/font")], styles.findall("fills/fill")
        self.looks = [
            (*fonts[int(style.get("fontId", 0))], *_describe_fill(fills[int(style.get("fillId", 0)) :][:1]))
            if int(style.get("fontId", 0)) < len(fonts)
            else ()
            for style in styles.iterfind("cellXfs/xf")
        ]

    def describe(self, cell: Element) -> Hashable:
        """What sets a cell apart from plain ones: bold, underline, colour or fill. Empty for a plain cell."""
        look = self.looks[int(cell.get("s", 0))] if self.looks else ()
        return look or (bool(self.stressed) and cell.get("t") == "s" and cell.findtext("v") in self.stressed)

    def read(self, cell: Element) -> Cell:
        """The text that a cell shows, or why it cannot be trusted."""
        kind, value, formula = cell.get("t", "n"), cell.findtext("v"), cell.findtext("f")
        if kind == "inlineStr":
            return "".join(map(_read_string, cell.iterfind("is")))
        if kind == "e" or (formula is not None and kind != "str" and (not value or ARITHMETIC.fullmatch(formula))):
            what = f"the formula ={formula[:40]}" if formula else f"the error {value}"
            return Unreadable(f"holds {what}; retype the cell as text.", Reason.DAMAGED_TEXT)
        if not value:
            return None
        if kind == "s":
            return self.strings[int(value)]
        if kind == "n":
            return show_number(value, self.codes[int(cell.get("s", 0))] if self.codes else "General")
        return DATE if kind == "d" else ("TRUE" if value == "1" else "FALSE") if kind == "b" else value


def _describe_font(font: Element | None) -> tuple[object, ...]:
    parts = [] if font is None else [part for part in font if part.tag in ("b", "u", "color")]
    plain = ("0", "false", "none", "FF000000", "00000000")
    return tuple(
        (part.tag, *part.attrib.values())
        for part in parts
        if part.get("val", part.get("rgb")) not in plain and part.get("theme") != "1" and part.get("indexed") != "8"
    )


def _describe_fill(fills: list[Element]) -> tuple[object, ...]:
    colours = [colour for fill in fills for colour in fill.iterfind("patternFill[@patternType='solid']/fgColor")]
    return tuple(
        tuple(each.attrib.values())
        for each in colours
        if each.get("rgb") != "FFFFFFFF" and each.attrib != {"theme": "0"}
    )


def _read_string(item: Element) -> str:
    runs = [(run.findtext("t", ""), get_attribute(run.find("rPr/vertAlign"))) for run in item.findall("r")]
    text = item.findtext("t", "") + join_runs(runs)
    if "_x" in text:
        text = ESCAPE.sub(lambda match: chr(int(match[1], 16)), text)
    return text.replace("\r\n", "\n")


def _read_rows(package: Package, part: str, reader: CellReader) -> Worksheet:
    sheet, number, merged = Worksheet({}, set(_find_pictured_rows(package, part)), set(), {}), 0, 0
    rows, pictured = sheet.rows, sheet.pictured
    for element in package.stream(part):
        if element.tag == "row":
            number, column = int(element.get("r", number + 1)), -1
            if not 0 < number <= LAST_ROW:
                raise ValueError(number)
            cells: list[Cell] = []
            for cell in element:
                column = _find_column(cell.get("r", "").rstrip("0123456789")) if "r" in cell.attrib else column + 1
                if "vm" in cell.attrib or "IMAGE(" in cell.findtext("f", ""):  # A picture inside the cell.
                    pictured.add(number)
                elif len(cell) and column <= limits.MAX_COLUMNS:
                    _put(cells, column, reader.read(cell))
                    if look := reader.describe(cell):
                        sheet.styles.setdefault(number, {})[column] = look
            if cells:
                rows[number] = cells
                if element.get("hidden") in ("1", "true"):
                    sheet.hidden.add(number)
            element.clear()
        elif element.tag == "mergeCell" and (
            span := re.fullmatch(r"([A-Z]+)(\d+):[A-Z]+(\d+)", element.get("ref", ""))
        ):
            # A subject or a passage that spans several rows belongs to each.
            column, top, bottom = _find_column(span[1]), int(span[2]), min(int(span[3]), number)
            if (merged := merged + max(bottom - top, 0)) > limits.MAX_MERGED_CELLS:
                raise FileError(f"it merges more than {limits.MAX_MERGED_CELLS:,} cells.", Reason.TOO_LARGE)
            for below in range(top + 1, bottom + 1):
                if below in rows and column < len(rows.get(top, ())):
                    _put(rows[below], column, rows[top][column])
    return sheet


def _put(cells: list[Cell], column: int, value: Cell) -> None:
    cells.extend([None] * (column + 1 - len(cells)))
    cells[column] = value


@cache
def _find_column(letters: str) -> int:
    return sum((ord(letter) - ord("A") + 1) * 26**power for power, letter in enumerate(reversed(letters[:4]))) - 1


def _find_pictured_rows(package: Package, part: str) -> Iterator[int]:
    """The rows in which a picture, a chart or an equation begins."""
    for row in package.parse(package.find_parts(part).get("drawing")).iterfind(".//from/row"):
        yield int(row.text or 0) % LAST_ROW + 1
