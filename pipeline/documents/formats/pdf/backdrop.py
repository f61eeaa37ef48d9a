"""Say what the drawings of a page add to a piece of text: a highlight, an underline, or the cell of a table."""

from bisect import bisect
from typing import NamedTuple

from pipeline.documents.formats.pdf.artwork import JOINT, Artwork, HeightIndex, measure_area
from pipeline.documents.formats.pdf.layer import TableCell
from pipeline.documents.formats.pdf.rows import PrintedPiece
from pipeline.documents.lines import Box

# An underline lies at most this far under the baseline, as a share of the type's size.
DEEPEST_UNDERLINE = 0.25
# Shares of the page. A larger ground is the paper's colour, and a taller cell is a column with a frame.
LARGEST_GROUND = 0.5
TALLEST_CELL = 0.7


class Setting(NamedTuple):
    """What lies behind, under and around one place."""

    highlight: str | None
    underline: bool
    cell: TableCell | None


class Backdrop:
    """The drawings of one page, ready for looking up. The rules and walls of `art` must already be joined."""

    def __init__(self, art: Artwork, page: Box) -> None:
        grounds = (
            (box, colour) for box, colour in art.grounds if measure_area(box) < LARGEST_GROUND * measure_area(page)
        )
        self._grounds = HeightIndex(grounds, page.bottom)
        self._walls = HeightIndex(((wall, None) for wall in sorted(art.walls)), page.bottom)
        self._rules = sorted(art.rules, key=lambda rule: rule.top)
        self._heights, self._page = [rule.top for rule in self._rules], page
        # The rules that are neither borders nor lines across the page.
        loose = [rule for rule in self._rules if not self._is_border(rule)]
        self.loose_rules = [rule for at, rule in enumerate(loose) if not _is_doubled(rule, loose[max(at - 8, 0) : at])]
        self._loose_heights = [rule.top for rule in self.loose_rules]
        self._cells: dict[tuple[Box, Box, int], TableCell | None] = {}

    def _is_border(self, rule: Box) -> bool:
        walls = [wall for y in (rule.top - JOINT, rule.bottom + JOINT) for wall, _ in self._walls.find(y)]
        ends = sum(any(abs(wall.left - x) < JOINT + 1 for wall in walls) for x in (rule.left, rule.right))
        return ends == 2 or any(rule.left + JOINT < wall.left < rule.right - JOINT for wall in walls)

    def drop_dividers(self, pieces: list[PrintedPiece]) -> None:
        """Forget the rules that run on far past the text over them: they divide the page, and underline nothing."""
        inked = HeightIndex(((_reach_under(piece), piece) for piece in pieces if piece.text.strip()), self._page.bottom)

        def divides(rule: Box) -> bool:
            over = [box for box, _ in inked.find(rule.top) if box.left < rule.right and rule.left < box.right]
            return bool(over) and rule.left < over[0].left + JOINT and rule.right > max(box.right for box in over) + 50

        self.loose_rules = [rule for rule in self.loose_rules if not divides(rule)]
        self._loose_heights = [rule.top for rule in self.loose_rules]

    def find_setting(self, x: float, baseline: float, size: float) -> Setting:
        """The setting of a letter whose middle is at `x`."""
        y, highlight = baseline - size / 3, None
        for box, colour in self._grounds.find(y):
            if box.left <= x <= box.right:
                highlight = colour
        underline = any(rule.left <= x <= rule.right for rule in self._find_underlines(baseline, size))
        return Setting(highlight, underline, self._find_cell(x, y))

    def changes_within(self, piece: PrintedPiece) -> bool:
        """Whether the letters of a piece may differ in their setting."""
        y = piece.baseline - piece.size / 3
        boxes = [box for index in (self._grounds, self._walls) for box, _ in index.find(y)]
        boxes += self._find_underlines(piece.baseline, piece.size)
        # A piece often ends in a space, which its highlight does not cover.
        slack = piece.size * (0.2 + 0.3 * piece.text.endswith(" "))
        left, right = piece.box.left + 0.2 * piece.size, piece.box.right - slack
        return any(left < box.left < right or left < box.right < right for box in boxes)

    def _find_underlines(self, baseline: float, size: float) -> list[Box]:
        first, last = (bisect(self._loose_heights, baseline + depth * size) for depth in (-0.05, DEEPEST_UNDERLINE))
        return self.loose_rules[first:last]

    def _find_cell(self, x: float, y: float) -> TableCell | None:
        walls = [wall for wall, _ in self._walls.find(y)]
        if len(walls) < 3 or not 0 < (at := bisect(walls, x, key=lambda wall: wall.left)) < len(walls):
            return None
        place = walls[at - 1], walls[at], bisect(self._heights, y)
        if place not in self._cells:
            self._cells[place] = self._close_cell(*place, walls)
        return self._cells[place]

    def _close_cell(self, left: Box, right: Box, split: int, walls: list[Box]) -> TableCell | None:
        """The cell between two walls, if rules close it and it has a neighbour. `split` rules lie above it."""

        def spans(rule: Box) -> bool:
            return rule.left < left.right + JOINT + 1 and rule.right > right.left - JOINT - 1

        top = next(filter(spans, reversed(self._rules[:split])), None)
        bottom = next(filter(spans, self._rules[split:]), None)
        # A row that runs over a page may be open at one end.
        start, end = max(left.top, right.top, top.top if top else 0), min(left.bottom, right.bottom)
        edge = top if top and top.top > start - JOINT else bottom
        if edge is None or min(end, bottom.top if bottom else end) - start > TALLEST_CELL * self._page.bottom:
            return None
        touched = [wall for wall in walls if edge.left - JOINT - 1 < wall.left < edge.right + JOINT]
        # A table with spaced borders has each wall twice.
        if sum(after.left - before.left > 3 * JOINT for before, after in zip(touched, touched[1:], strict=False)) < 2:  # noqa: RUF007
            return None
        return TableCell(
            (round(touched[0].left), round(touched[0].top)), round(start), round(left.left), round(right.left)
        )


def _is_doubled(rule: Box, above: list[Box]) -> bool:
    """Whether it is the lower line of a double underline."""
    return any(max(abs(one - other) for one, other in zip(rule, upper, strict=True)) < JOINT + 0.5 for upper in above)


def _reach_under(piece: PrintedPiece) -> Box:
    """Where an underline of the piece may lie."""
    return piece.box._replace(top=piece.baseline - 0.05 * piece.size, bottom=piece.baseline + 0.6 * piece.size)
