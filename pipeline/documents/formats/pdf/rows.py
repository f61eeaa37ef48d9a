"""Put a page's pieces of text into rows, and write each row out with its raised and lowered text.

A layer has "x2" for x², and only the size and place of the 2 tell them apart. Whatever cannot be written on one line,
such as a matrix or an arrow over a letter, gets DAMAGE, which holds its question.
"""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from normalization.scripts import shift
from pipeline.documents.formats.pdf.layer import LISTED, TableCell
from pipeline.documents.lines import DAMAGE, Box, Span

EXPONENT = re.compile(r"[\w+\-−]{1,5}")
BASE = re.compile(r"[\w)\]}|′']$")
# Signs that mean the same whether they are raised or not.
ALWAYS_RAISED = set("®™′'*•●○◦▪■□☐☑☒✓✔✗➢◇")
# A label of a list, perhaps with a mark before it, or a bullet.
LONE_LABEL = re.compile(r"\W?\(?\w{1,4}[.)]|[•●○◦▪■□☐☑☒✓✔✗➢◇]")
TWO_WORDS = re.compile(r"[^\W\d]{3} [^\W\d]{2}|[^\W\d]{6}")
# The bonds of a structural formula, or what stands over a letter.
ONLY_STROKES = re.compile(r"[\s|‖│║/\\¯‾^~˙←-⇿⟵-⟿]+")


class PrintedPiece(NamedTuple):
    """Text in one style and at one height. `style` is a span with no text."""

    text: str
    box: Box
    baseline: float
    size: float
    style: Span
    cell: TableCell | None = None


class Row(NamedTuple):
    """The pieces of one printed line."""

    pieces: list[PrintedPiece]
    # The one that the others are raised or lowered from.
    main: PrintedPiece
    left: float
    right: float

    @property
    def text(self) -> str:
        """Its letters, without regard to their height."""
        return "".join(piece.text for piece in self.pieces).strip()


def split_rows(pieces: list[PrintedPiece]) -> list[Row]:
    """Pieces keep the order in which they were written, since sorting them by place would mix columns."""
    rows: list[list[PrintedPiece]] = []
    # The row's latest piece of full size.
    base: PrintedPiece | None = None
    for piece in pieces:
        if base and base.cell == piece.cell and _goes_on(base, rows[-1][-1], piece):
            rows[-1].append(piece)
            if piece.text.strip() and not (base.text.strip() and _is_smaller(piece, base)):
                base = piece
        else:
            rows.append([piece])
            base = piece
    return [make_row(row) for row in rows if any(piece.text.strip() for piece in row)]


def make_row(row: list[PrintedPiece]) -> Row:
    """A row of these pieces, of which at least one is more than spaces."""
    inked = [piece for piece in row if piece.text.strip()]
    if len(inked) == 1:
        return Row(inked, inked[0], inked[0].box.left, inked[0].box.right)
    return Row(row, _find_main(inked), min(piece.box.left for piece in inked), max(piece.box.right for piece in inked))


def _goes_on(base: PrintedPiece, last: PrintedPiece, piece: PrintedPiece) -> bool:
    size, step = max(piece.size, base.size), abs(piece.baseline - base.baseline)
    if _is_smaller(piece, base) and base.box.right - size < piece.box.left < last.box.right + size / 2:
        # The charge of SO₄²⁻ is far from the 4, and may begin back at the O.
        return step < size
    return step < 0.7 * size and piece.box.left > last.box.right - size


def _is_smaller(piece: PrintedPiece, other: PrintedPiece) -> bool:
    return piece.size < 0.9 * other.size


def _find_main(pieces: list[PrintedPiece]) -> PrintedPiece:
    """The row's largest piece with letters or digits. A tall bracket or an integral sign is not on the baseline."""
    return max(
        pieces, key=lambda piece: (any(map(str.isalnum, piece.text)), bool(piece.text.strip()), round(piece.size))
    )


def find_tangled(rows: list[Row]) -> Iterator[int]:
    """The rows that are parts of one formula: those that touch, and are too close to be two lines."""
    ordered = sorted(enumerate(rows), key=lambda entry: entry[1].main.baseline)
    reach = max((row.main.size for row in rows), default=0)
    for place, (index, row) in enumerate(ordered):
        if ONLY_STROKES.fullmatch(row.main.text) and all(ONLY_STROKES.fullmatch(piece.text) for piece in row.pieces):
            yield index
        for later in range(place + 1, len(ordered)):
            other_index, other = ordered[later]
            if (step := other.main.baseline - row.main.baseline) > reach:
                break
            smaller, size = sorted((row.main.size, other.main.size))
            close = step < (size if smaller < 0.9 * size else 0.92 * size)
            # A large stamp across the page is no part of a formula.
            if close and size < 2.5 * smaller and row.main.cell == other.main.cell and _touch(row, other, 0.6 * size):
                # Lines of text may be set very close too.
                is_text = all(LISTED.match(one.text) or TWO_WORDS.search(one.text) for one in (row, other))
                yield from () if is_text and step > 0.7 * size and smaller > 0.65 * size else (index, other_index)


def _touch(row: Row, other: Row, gap: float) -> bool:
    return row.left - gap < other.right and other.left - gap < row.right


def split_at_gaps(row: Row, walls: list[Box]) -> list[list[PrintedPiece]]:
    """Split a row at each wide gap and each upright line."""
    crossing = [wall.left for wall in walls if wall.top < row.main.baseline - row.main.size / 3 < wall.bottom]
    cells, end = [[row.pieces[0]]], row.pieces[0].box.right
    for last, piece in pairwise(row.pieces):
        if piece.box.left - end > 1.5 * row.main.size or any(last.box.left < x <= piece.box.left for x in crossing):
            cells.append([])
        cells[-1].append(piece)
        end = max(end, piece.box.right)
    return cells


def write_pieces(cell: list[PrintedPiece]) -> list[Span]:
    """Pieces that stand side by side, as spans in which raised and lowered text is spelled out."""
    if len(cell) == 1:
        return [Span(cell[0].text, *cell[0].style[1:])]
    main = _find_main(cell)
    if LONE_LABEL.fullmatch(cell[0].text.strip()):
        cell = _level_label(cell)
        main = _find_main(cell)
    groups = _group_scripts(cell, main)
    spans: list[Span] = []
    end = cell[0].box.left
    for index, (script, pieces) in enumerate(groups):
        left, written = pieces[0].box.left, "".join(span.text for span in write_pieces(pieces))
        gap = left - end > 0.2 * main.size
        if script and not _is_smaller(pieces[0], main):
            # Typed at full size and moved by hand, it is an exponent only if it is short and hard by its base.
            close = abs(left - end) < 0.2 * main.size
            sound = close and bool(spans and BASE.search(spans[-1].text) and EXPONENT.fullmatch(written.rstrip()))
        elif end - left > 0.3 * main.size and written.strip():
            sound = _is_stacked_pair(groups, index)
        else:
            # Two heights in a row, at one size, could be x to the a to the b.
            sound = not (script and index and groups[index - 1][0] == script and not gap)
        spans.append(Span(" " * gap + shift(written, script) + DAMAGE * (not sound), *pieces[0].style[1:]))
        end = max([end, *(piece.box.right for piece in pieces if piece.text.strip() or not script)])
    return spans


def _level_label(cell: list[PrintedPiece]) -> list[PrintedPiece]:
    """A label that stands a little higher or lower than its text does not make that text an exponent."""
    label, text = cell[0], _find_main(cell[1:])
    is_apart = label.text[-1].isspace() or cell[1].text[0].isspace() or cell[1].box.left - label.box.right > 1
    if is_apart and not _is_smaller(text, label) and abs(label.baseline - text.baseline) < 0.3 * label.size:
        return [label._replace(baseline=text.baseline), *cell[1:]]
    return cell


Group = tuple[str | None, list[PrintedPiece]]


def _group_scripts(cell: list[PrintedPiece], main: PrintedPiece) -> list[Group]:
    """Each exponent or index, with those of its own, and each other piece alone."""
    groups: list[Group] = []
    for piece in cell:
        core, rise = piece.text.strip(), (main.baseline - piece.baseline) / (main.size or 1)
        if groups and groups[-1][0]:
            first, last = groups[-1][1][0], groups[-1][1][-1]
            level = abs(piece.baseline - first.baseline) < 0.1 * first.size
            if -0.3 * first.size < piece.box.left - last.box.right < main.size / 2 and (
                level
                or (core and _is_smaller(piece, first) and abs(piece.baseline - first.baseline) < 0.7 * first.size)
            ):
                groups[-1][1].append(piece)
                continue
        shifted = core and core not in ALWAYS_RAISED and abs(rise) > (0.04 if _is_smaller(piece, main) else 0.15)
        groups.append((("superscript" if rise > 0 else "subscript") if shifted else None, [piece]))
    return groups


def _is_stacked_pair(groups: list[Group], index: int) -> bool:
    """Whether this group and the one before are an index and an exponent, after their base or before an element."""
    if {groups[index - 1][0], groups[index][0]} != {"superscript", "subscript"}:
        return False
    before_script, before = groups[index - 2] if index > 1 else (None, [])
    after_script, after = groups[index + 1] if index + 1 < len(groups) else (None, [])
    if before_script or after_script:
        return False
    return bool((before and BASE.search(before[-1].text)) or (after and after[0].text[:1].isalpha()))
