"""Join the layers of a document's pages into one run of lines, without page numbers, running heads and logos."""

from collections.abc import Mapping
from itertools import groupby

from pipeline.documents.formats.pdf.figures import list_figures, place_figures
from pipeline.documents.formats.pdf.furniture import strip_furniture
from pipeline.documents.formats.pdf.layer import LISTED, Layer, PrintedLine, TableCell
from pipeline.documents.formats.pdf.line_links import PageColumns
from pipeline.documents.lines import FIGURE, Box, Cell, Line, Link, Span

# Borders that are closer than this many points are one.
SAME_BORDER = 4


def lay_out(layers: Mapping[int, Layer]) -> list[Line]:
    """The lines of the pages in `layers`, which are given by their numbers and in order."""
    pages, figures = strip_furniture(layers), list_figures(layers)
    columns, tables = PageColumns(pages, layers), _Tables()
    lines: list[Line] = []
    last: PrintedLine | None = None
    last_page = 0
    for number, printed in pages.items():
        placed = place_figures(printed, figures[number], layers[number].width)
        cells = tables.number_cells(printed)
        if -1 in placed.below:
            lines.append(Line((Span(FIGURE),), "page", number))
        for index, line in enumerate(printed):
            link = columns.link(last, last_page, line, number) if last and number <= last_page + 1 else Link.APART
            spans = (*line.spans, Span(FIGURE)) if index in placed.inside else line.spans
            label = "•" if index in placed.bulleted and not LISTED.match(line.text) else ""
            box, cell = Box(line.left, line.top, line.right, line.bottom), cells.get(line.cell)
            lines.append(Line(spans, "page", number, link, label, 0, columns.measure_indent(line, number), cell, box))
            lines[-1].look, lines[-1].has_note = str(round(line.size)), layers[number].has_notes
            if index in placed.below:
                lines.append(Line((Span(FIGURE),), "page", number, cell=cell))
            last, last_page = line, number
    return _gather_split_rows(lines) if tables.has_split_row else lines


class _Tables:
    """Counts tables and their rows through a document. A table at the top of a page may go on from the page before."""

    def __init__(self) -> None:
        self.has_split_row = False
        self._count = 0
        # The last cell of the page before, if it ended with a table, and where that table's columns begin.
        self._open: tuple[Cell, list[float]] | None = None

    def number_cells(self, lines: list[PrintedLine]) -> dict[TableCell | None, Cell]:
        """The place in its table of each cell on a page."""
        tables: dict[tuple[float, float], set[TableCell]] = {}
        for line in lines:
            if line.cell:
                tables.setdefault(line.cell.table, set()).add(line.cell)
        numbered: dict[TableCell | None, Cell] = {}
        earlier, self._open = self._open, None
        for corner, cells in tables.items():
            tops, lefts = (
                _list_borders([cell.top for cell in cells]),
                _list_borders([corner[0], *(cell.left for cell in cells)]),
            )
            table, first_row = self._count, 0
            if earlier and lines[0].cell in cells and len(_list_borders(lefts + earlier[1])) == len(earlier[1]):
                lefts = earlier[1]
                # The rest of a row has nothing in its first column, where its number was.
                is_split = not any(
                    _count_before(tops, cell.top) == _count_before(lefts, cell.left) == 0 for cell in cells
                )
                table, first_row = earlier[0].table, earlier[0].row + (not is_split)
                self.has_split_row |= is_split
            else:
                self._count += 1
            for cell in cells:
                numbered[cell] = Cell(table, first_row + _count_before(tops, cell.top), _count_before(lefts, cell.left))
            if lines[-1].cell in cells:
                self._open = max(numbered[cell] for cell in cells), lefts
        return numbered


def _list_borders(places: list[float]) -> list[float]:
    borders: list[float] = []
    for place in sorted(places):
        if not borders or place - borders[-1] > SAME_BORDER:
            borders.append(place)
    return borders


def _count_before(borders: list[float], place: float) -> int:
    return max(sum(border <= place + SAME_BORDER for border in borders) - 1, 0)


def _gather_split_rows(lines: list[Line]) -> list[Line]:
    """Bring together the two halves of each cell of a row that runs over a page."""
    gathered: list[Line] = []
    for _, group in groupby(lines, key=lambda line: line.cell and line.cell[:2]):
        gathered += sorted(group, key=lambda line: line.cell.column if line.cell else 0)
    return gathered
