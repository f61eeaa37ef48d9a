"""Say which lines a page's pictures and drawings belong to. Logos, watermarks and bullets are no figures."""

from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

from pipeline.documents.formats.pdf.furniture import Trait, find_recurring
from pipeline.documents.formats.pdf.layer import MARGIN, Layer, PrintedLine
from pipeline.documents.lines import Box

# Bullets and radio buttons are smaller than this many points.
SMALLEST_FIGURE = 16
# The share of the page's width past which a second column begins.
SECOND_COLUMN = 0.45


class Placement(NamedTuple):
    """Indexes of lines: with a figure in them, with one under them (-1 is the top of the page), and with a bullet."""

    inside: set[int]
    below: set[int]
    bulleted: set[int]


def list_figures(layers: Mapping[int, Layer]) -> dict[int, list[Box]]:
    """The figures of each page, without the logos and watermarks that recur in one place."""
    logos = find_recurring((set(map(_locate, layer.figures)) for layer in layers.values()), fewest=2)
    votes: Counter[Trait] = Counter()
    for layer in layers.values():
        for box in (box for box in layer.figures if _locate(box) in logos):
            votes[_locate(box)] += -1 if _is_among_lines(box, layer) else 1
    # A watermark has no text over it on a short page, so the other pages decide.
    return {number: [box for box in layer.figures if votes[_locate(box)] <= 0] for number, layer in layers.items()}


def _locate(box: Box) -> Trait:
    return round(box.top), f"{box.left:.0f} {box.right:.0f} {box.bottom:.0f}"


def _is_among_lines(box: Box, layer: Layer) -> bool:
    """Whether a picture stands between lines of text, as a question's does.

    A logo is in a margin, and a watermark is behind the text.
    """
    if box.top < MARGIN * layer.height or box.bottom > (1 - MARGIN) * layer.height:
        # The picture of a question that opens or ends its page reaches into the margin, but only a little.
        is_inside = box.top > MARGIN / 2 * layer.height and box.bottom < (1 - MARGIN / 2) * layer.height
        if not (is_inside and box.bottom > 1.5 * MARGIN * layer.height and box.top < (1 - 1.5 * MARGIN) * layer.height):
            return False
    covered = sum(
        box.top < line.bottom and line.top < box.bottom and box.left < line.right and line.left < box.right
        for line in layer.lines
    )
    return covered < 3 and box.bottom - box.top < layer.height / 3


def place_figures(lines: list[PrintedLine], figures: list[Box], width: float) -> Placement:
    """Find the lines that each figure stands in, under or before."""
    placed, middle = Placement(set(), set(), set()), SECOND_COLUMN * width
    has_columns = bool(figures) and sum(line.left > middle for line in lines) > len(lines) / 4
    for box in figures:
        own = {
            index: line
            for index, line in enumerate(lines)
            if not has_columns or (line.right > middle if box.left > middle else line.left <= middle)
        }
        is_small = max(box.right - box.left, box.bottom - box.top) < SMALLEST_FIGURE
        level = {
            index
            for index, line in own.items()
            if min(line.bottom, box.bottom) - max(line.top, box.top) >= min(line.size, box.bottom - box.top) / 3
        }
        for index in level:
            (placed.bulleted if is_small and box.right <= lines[index].left + 1 else placed.inside).add(index)
        if not level and is_small:
            # An arrow drawn over a letter.
            placed.inside.update(index for index, line in own.items() if _is_over(box, line))
        elif not level:
            above = ((line.top, index) for index, line in own.items() if line.top < box.top)
            placed.below.add(max(above, default=(0, min(own, default=0) - 1))[1])
    return placed


def _is_over(box: Box, line: PrintedLine) -> bool:
    return abs(line.top - box.bottom) < line.size / 2 and line.left < box.right and box.left < line.right
