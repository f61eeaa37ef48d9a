"""Turn the layers of a document's pages into one run of lines, less page numbers, running heads and logos.

Each line knows how it follows the one before, because only the layout tells the wrapped end of a last option
from the heading that comes after it.
"""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from enum import Enum, auto
from typing import NamedTuple

from pipeline.pages.layer import FIGURE, Layer, Line
from pipeline.pages.spans import DAMAGE, Box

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
    # In larger type, or in bold after a gap.
    HEADING = auto()


class Row(NamedTuple):
    text: str
    page: int
    link: Link


def lay_out(layers: Mapping[int, Layer], cue: re.Pattern[str]) -> list[Row]:
    """A line that opens with `cue` belongs to a question, even if it recurs in the margin."""
    pages = _strip_furniture(layers, cue)
    logos = _find_recurring([set(map(_locate_figure, layer.figures)) for layer in layers.values()], fewest=3)
    edges = _find_edges(pages, layers)
    rows, last = [], None
    for number, lines in pages.items():
        layer = layers[number]
        figures = [box for box in layer.figures if _locate_figure(box) not in logos or _is_among_lines(box, layer)]
        inside, below = _place_figures(lines, figures, layer.width)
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
    word = (line.right - line.left) * (len(line.text.split()[0]) + 1) / len(line.text)
    full, bolder = last.right + 1.2 * word + line.size > edge, line.bold and not last.bold
    if line.size > last.size + 1.5 or (bolder and (gap > 0.5 * line.size or (new_page and not full))):
        return Link.HEADING
    if gap > 1.1 * line.size or line.size < last.size - 1.5 or bolder:
        return Link.APART
    return Link.WRAPPED if full else Link.NEW_LINE


def _strip_furniture(layers: Mapping[int, Layer], cue: re.Pattern[str]) -> dict[int, list[Line]]:
    outer = {number: _list_margin_lines(layer, cue) for number, layer in layers.items()}
    described = [{_describe(line, number) for side in sides for line in side} for number, sides in outer.items()]
    recurring = _find_recurring(described, fewest=2) | {(0, "page number")}
    constant = _find_recurring(described, fewest=max(2, len(layers) * 2 // 3))
    pages = {}
    for number, layer in layers.items():
        furniture: set[Line] = set()
        for side in outer[number]:
            for line in side:
                if _describe(line, number) not in recurring:
                    break
                furniture.add(line)
        body = [line for line in layer.lines if line not in furniture]
        # A "2" hard under the last line of page 2 may be its number, or the end of an option.
        unsure = {
            line
            for line in furniture
            if _describe(line, number) not in constant and any(_is_hard_by(line, other) for other in body)
        }
        pages[number] = [
            line._replace(text=line.text + DAMAGE) if line in unsure else line
            for line in layer.lines
            if line in unsure or line not in furniture
        ]
        furniture -= unsure
        if number == 1:
            # The running head may name the subject. It goes first, though a browser writes it last.
            pages[1][:0] = [line for line in outer[1][0] if line in furniture and not PAGE_NUMBER.fullmatch(line.text)]
    return pages


def _is_hard_by(line: Line, other: Line) -> bool:
    gap = max(line.top - other.bottom, other.top - line.bottom)
    return gap < line.size / 2 and line.left < other.right and other.left < line.right


def _list_margin_lines(layer: Layer, cue: re.Pattern[str]) -> tuple[list[Line], list[Line]]:
    """The lines in the top and bottom margins, from the edge inwards, as far as the first question or option."""
    lines = sorted(layer.lines, key=lambda line: line.top)
    sides: tuple[list[Line], list[Line]] = [], []
    for side, ordered in zip(sides, (lines, lines[::-1]), strict=True):
        for line in ordered:
            depth = line.top if side is sides[0] else layer.height - line.bottom
            labelled = LABELLED.match(line.text) and not PAGE_NUMBER.fullmatch(line.text)
            if depth > MARGIN * layer.height or labelled or cue.match(line.text):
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


def _is_among_lines(box: Box, layer: Layer) -> bool:
    """A logo is in a margin, and a watermark behind the text. A question's picture may recur in one place too."""
    if box.top < MARGIN * layer.height or box.bottom > (1 - MARGIN) * layer.height:
        return False
    covered = sum(
        box.top < line.bottom and line.top < box.bottom and box.left < line.right and line.left < box.right
        for line in layer.lines
    )
    return covered < 3 and box.bottom - box.top < layer.height / 3


def _place_figures(lines: list[Line], figures: list[Box], width: float) -> tuple[set[int], set[int]]:
    """The lines that have a figure in them, and those that have one under them; -1 is the top of the page."""
    inside, below = set(), set()
    columns = sum(line.left > SECOND_COLUMN * width for line in lines) > len(lines) / 4
    for box in figures:
        second = box.left > SECOND_COLUMN * width
        own = {
            index: line
            for index, line in enumerate(lines)
            if not columns or (line.right > SECOND_COLUMN * width if second else line.left <= SECOND_COLUMN * width)
        }
        small = max(box.right - box.left, box.bottom - box.top) < SMALLEST_FIGURE
        level = {
            index
            for index, line in own.items()
            if min(line.bottom, box.bottom) - max(line.top, box.top) >= min(line.size, box.bottom - box.top) / 3
        }
        inside |= {index for index in level if not (small and box.right <= lines[index].left)}
        if not level:
            above = max(((line.top, index) for index, line in own.items() if line.top < box.top), default=(0, -1))[1]
            if not small:
                below.add(above)
            else:
                # An arrow drawn over a letter.
                inside |= {index for index, line in own.items() if _is_over(box, line)}
    return inside, below


def _is_over(box: Box, line: Line) -> bool:
    return abs(line.top - box.bottom) < line.size / 2 and line.left < box.right and box.left < line.right
