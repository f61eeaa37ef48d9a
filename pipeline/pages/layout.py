"""Turn the layers of a document's pages into one run of lines, less page numbers, running heads and logos.

Each line knows how it follows the one before, because only the layout tells the wrapped end of a last option
from the heading that comes after it.
"""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from enum import Enum, auto
from typing import NamedTuple

from pipeline.pages.layer import FIGURE, Box, Layer, Line

# Shares of the page's height and width.
MARGIN = 0.12
SECOND_COLUMN = 0.45
NEAREST_EDGE = 0.8
# Bullets and radio buttons are smaller than this many points.
SMALLEST_FIGURE = 16
# Ends a line that the next one merely continues.
WRAPS = "\r"
LABELLED = re.compile(r"[+*(]?(\d+|\w)[.)]\s*\S")
PAGE_NUMBER = re.compile(r"\W*(?:[^\W\d]{1,8}\.? ?)?(\d{1,5})(?: ?(?:/|[^\W\d]{2}) ?\d+| ?-?[^\W\d]{3})?[\s\-–—|\]]*")


class Link(Enum):
    # The line before had no room for this one's first word.
    WRAPPED = auto()
    NEW_LINE = auto()
    # After a gap, or in other type.
    APART = auto()


class Row(NamedTuple):
    text: str
    page: int
    link: Link


def lay_out(layers: Mapping[int, Layer]) -> list[Row]:
    pages = _strip_furniture(layers)
    logos = _find_recurring([set(map(_locate_figure, layer.figures)) for layer in layers.values()], fewest=3)
    edges = _find_edges(pages, layers)
    rows, last = [], None
    for number, lines in pages.items():
        layer = layers[number]
        figures = [box for box in layer.figures if _locate_figure(box) not in logos]
        inside, below = _place_figures(lines, figures)
        if -1 in below:
            rows.append(Row(FIGURE, number, Link.NEW_LINE))
        for index, line in enumerate(lines):
            link = _link(last, line, edges[last.left > SECOND_COLUMN * layer.width], index == 0) if last else Link.APART
            rows.append(Row(line.text + FIGURE * (index in inside), number, link))
            if index in below:
                rows.append(Row(FIGURE, number, Link.NEW_LINE))
            last = line
    return rows


def write_rows(rows: Iterable[Row]) -> str:
    """One line for each row."""
    return "".join(
        (f"{WRAPS}\n" if row.link is Link.WRAPPED else "\n") * bool(index) + row.text for index, row in enumerate(rows)
    )


def _find_edges(pages: Mapping[int, list[Line]], layers: Mapping[int, Layer]) -> dict[bool, float]:
    """Where lines wrap, in the first column and in a second. The longest of a few short lines is no sign of it."""
    ends: dict[bool, list[float]] = {False: [], True: []}
    for number, lines in pages.items():
        for line in lines:
            ends[line.left > SECOND_COLUMN * layers[number].width].append(line.right)
    width = min((layer.width for layer in layers.values()), default=0)
    first = NEAREST_EDGE * width / (2 if len(ends[True]) > len(ends[False]) / 10 else 1)
    return {False: max([first, *ends[False]]), True: max([NEAREST_EDGE * width, *ends[True]])}


def _link(last: Line, line: Line, edge: float, new_page: bool) -> Link:
    gap = 0 if new_page else line.top - last.bottom
    if gap > 1.1 * line.size or abs(line.size - last.size) > 1.5 or (line.bold and not last.bold):
        return Link.APART
    word = (line.right - line.left) * (len(line.text.split()[0]) + 1) / len(line.text)
    return Link.WRAPPED if last.right + 1.2 * word + line.size > edge else Link.NEW_LINE


def _strip_furniture(layers: Mapping[int, Layer]) -> dict[int, list[Line]]:
    outer = {number: _list_margin_lines(layer) for number, layer in layers.items()}
    recurring = _find_recurring(
        [{_describe(line, number) for side in sides for line in side} for number, sides in outer.items()], fewest=2
    )
    pages = {}
    for number, layer in layers.items():
        furniture = set()
        for side in outer[number]:
            for line in side:
                description = _describe(line, number)
                if description not in recurring and description != (0, "page number"):
                    break
                furniture.add(line)
        pages[number] = [line for line in layer.lines if line not in furniture]
        if number == 1:
            # The running head may name the subject. It goes first, though a browser writes it last.
            pages[1][:0] = [line for line in outer[1][0] if line in furniture and not PAGE_NUMBER.fullmatch(line.text)]
    return pages


def _list_margin_lines(layer: Layer) -> tuple[list[Line], list[Line]]:
    """The lines in the top and bottom margins, from the edge inwards, as far as the first question or option."""
    lines = sorted(layer.lines, key=lambda line: line.top)
    sides: tuple[list[Line], list[Line]] = [], []
    for side, ordered in zip(sides, (lines, lines[::-1]), strict=True):
        for line in ordered:
            depth = line.top if side is sides[0] else layer.height - line.bottom
            if depth > MARGIN * layer.height or (LABELLED.match(line.text) and not PAGE_NUMBER.fullmatch(line.text)):
                break
            side.append(line)
    return sides


def _describe(line: Line, page: int) -> tuple[int, str]:
    """What stays the same from page to page. A page number keeps its distance from the page's index."""
    if printed := PAGE_NUMBER.fullmatch(line.text):
        return int(printed[1]) - page, "page number"
    return round(line.top / 4), re.sub(r"\d+", "#", line.text)


def _find_recurring(pages: list[set[tuple[int, str]]], fewest: int) -> set[tuple[int, str]]:
    """A third of the pages is enough, since odd and even pages may have different heads."""
    counts = Counter(thing for page in pages for thing in page)
    return {thing for thing, count in counts.items() if count >= max(fewest, len(pages) / 3)}


def _locate_figure(box: Box) -> tuple[int, str]:
    return round(box.top), f"{box.left:.0f} {box.right:.0f} {box.bottom:.0f}"


def _place_figures(lines: list[Line], figures: list[Box]) -> tuple[set[int], set[int]]:
    """The lines that have a figure in them, and those that have one under them; -1 is the top of the page."""
    inside, below = set(), set()
    for box in figures:
        middle = (box.top + box.bottom) / 2
        above = [(line.top, index) for index, line in enumerate(lines) if line.top < middle]
        index = max(above, default=(0, -1))[1]
        level = index >= 0 and lines[index].bottom > box.top + 2
        small = max(box.right - box.left, box.bottom - box.top) < SMALLEST_FIGURE
        if level and not (small and box.right <= lines[index].left):
            inside.add(index)
        elif not small:
            below.add(index)
    return inside, below
