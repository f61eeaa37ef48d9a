"""Say how each printed line follows the one before it.

Only the layout tells the wrapped end of a last option from the heading that comes after it.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping
from itertools import pairwise

from pipeline.documents.formats.pdf.figures import SECOND_COLUMN
from pipeline.documents.formats.pdf.layer import LISTED, Layer, PrintedLine
from pipeline.documents.lines import Link

# A page's width, and "whole", "left" or "right".
Column = tuple[int, str]
# Lines wrap no sooner than at these shares of the page's width. The longest of a few short lines is no sign of it.
NEAREST_EDGES = {"whole": 0.8, "left": 0.4, "right": 0.8}
# Chinese and Japanese wrap after any sign.
FIRST_WORD = re.compile(r"[\u2e80-\u9fff\uff00-\uffef]{1,2}|[^\s\u2e80-\u9fff]*")
DIVIDED_WORD = re.compile(r"[^\W\d_][-\N{HYPHEN}\N{SOFT HYPHEN}]")
# Type that differs by more than this many points is of another size.
SIZE_STEP = 1.5


class PageColumns:
    """Where the columns of a document begin and end, and how far apart the lines of a paragraph are."""

    def __init__(self, pages: Mapping[int, list[PrintedLine]], layers: Mapping[int, Layer]) -> None:
        self._widths = {number: round(layer.width) for number, layer in layers.items()}
        self._gutters = {number: _find_gutter(lines, layers[number].width) for number, lines in pages.items()}
        lefts: dict[Column, Counter[int]] = defaultdict(Counter)
        rights: dict[Column, list[float]] = defaultdict(list)
        sizes: Counter[float] = Counter()
        gaps: Counter[float] = Counter()
        for number, lines in pages.items():
            for line in lines:
                column = self._find_column(line, number)
                lefts[column][round(line.left)] += 1
                rights[column].append(line.right)
                sizes[line.size] += len(line.text)
            gaps.update(round(line.top - last.bottom) for last, line in pairwise(lines) if _goes_on(last, line))
        self._starts = {
            column: min(left for left, count in counts.items() if count >= max(counts.values()) / 20)
            for column, counts in lefts.items()
        }
        # One line in two hundred may stick out.
        self._edges = {
            column: max(NEAREST_EDGES[column[1]] * column[0], sorted(ends)[-1 - len(ends) // 200])
            for column, ends in rights.items()
        }
        self._size = max(sizes, key=sizes.__getitem__, default=0)
        self._gap = max(gaps, key=gaps.__getitem__) if gaps.total() >= 3 else None

    def _find_column(self, line: PrintedLine, page: int) -> Column:
        gutter = self._gutters[page]
        side = (
            "whole" if gutter is None or line.left < gutter < line.right else "left" if line.left < gutter else "right"
        )
        return self._widths[page], side

    def measure_indent(self, line: PrintedLine, page: int) -> float:
        """How far a line begins from the left edge of its column or cell."""
        start = line.cell.left if line.cell else self._starts[self._find_column(line, page)]
        return max(round(line.left - start, 1), 0)

    def link(self, last: PrintedLine, last_page: int, line: PrintedLine, page: int) -> Link:
        """How `line` follows `last`."""
        if last.cell != line.cell:
            return Link.NEW_LINE
        # The gap is unknown at the top of a page or of a column.
        gap = line.top - last.bottom if page == last_page and line.top > last.top else None
        if line.size > max(last.size, self._size) + SIZE_STEP:
            return Link.HEADING
        if gap is not None and gap > max(1.1 * line.size, (self._gap or 0) + 0.6 * line.size):
            return Link.APART
        if DIVIDED_WORD.fullmatch(last.text[-2:]) and line.text[0].islower() and not LISTED.match(line.text):
            return Link.WRAPPED
        edge = last.cell.right - last.size / 2 if last.cell else self._edges[self._find_column(last, last_page)]
        first = FIRST_WORD.match(line.text)
        word = (line.right - line.left) * ((first.end() if first else 0) + 1) / len(line.text)
        if last.right + 1.2 * word + line.size <= edge:
            return Link.NEW_LINE
        is_spaced = gap is not None and self._gap is not None and gap > self._gap + 0.35 * line.size
        is_bolder = all(span.bold for span in line.spans) and not any(span.bold for span in last.spans)
        is_other = is_spaced or is_bolder or abs(line.size - last.size) > SIZE_STEP
        return Link.NEW_LINE if is_other and not _goes_on(last, line) else Link.WRAPPED


def _goes_on(last: PrintedLine, line: PrintedLine) -> bool:
    """Whether the words show that a line continues a sentence."""
    return (
        line.text[0].islower() and len(last.text) > 30 and last.text[-1] not in ".;:?!" and not LISTED.match(line.text)
    )


def _find_gutter(lines: list[PrintedLine], width: float) -> float | None:
    """Where a page's second column begins, if it has one."""
    starts = sorted(line.left for line in lines if SECOND_COLUMN * width < line.left < 0.65 * width and not line.cell)
    if len(starts) < max(3, len(lines) / 10):
        return None
    gutter = starts[len(starts) // 20] - 1
    return gutter if sum(line.left < gutter < line.right for line in lines) <= len(lines) / 5 else None
