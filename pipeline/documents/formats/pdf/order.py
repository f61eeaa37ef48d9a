"""Put the rows of a page in reading order.

Most programs write a page in that order, and sorting by place would mix its columns. So the written order stands,
except where the places show that it is wrong.
"""

import re
from collections import defaultdict
from itertools import groupby, pairwise

from pipeline.documents.formats.pdf.rows import Piece, Row, make_row
from pipeline.documents.lines import Box

NUMBERED = re.compile(r"(?:[^\W\d]+\.? ?)?\d+ ?[.):]")
LETTERED = re.compile(r"\(?[^\W\d][.)]")
LONE_LABEL = re.compile(r"\(?\w{1,4}[.)]|[^\w\s]")
# The shares of the page's width between which a second column may begin.
GUTTER = 0.4, 0.62
# The share of the page's height, at its top and bottom, that no column reaches into.
OUTER_MARGIN = 0.04


def drop_repeats(pieces: list[Piece]) -> list[Piece]:
    """Text that is drawn again almost in the same place, for bold type or a shadow, is read once and as bold."""
    kept: list[Piece] = []
    places: dict[tuple[str, int], list[int]] = defaultdict(list)
    for piece in pieces:
        text, strip, reach = piece.text.strip(), int(piece.baseline // 4), min(0.15 * piece.size, 4)
        near = [at for step in (-1, 0, 1) for at in places.get((text, strip + step), ())] if text else []
        for at in near:
            if abs(kept[at].box.left - piece.box.left) < reach and abs(kept[at].baseline - piece.baseline) < reach:
                kept[at] = kept[at]._replace(style=piece.style._replace(bold=True))
                break
        else:
            places[text, strip].append(len(kept))
            kept.append(piece)
    return kept


def order_rows(rows: list[Row], page: Box) -> list[Row]:
    """The rows as a person reads them."""
    rows = _sort_blocks(_join_parts(rows), page)
    ordered: list[Row] = []
    for table, group in groupby(
        _split_columns(rows, page.right), key=lambda row: row.main.cell and row.main.cell.table
    ):
        part = list(group)
        cells = [cell for cell, _ in groupby(row.main.cell for row in part)]
        # A table that is written line by line comes back to the same cell.
        ordered += sorted(part, key=lambda row: row.main.cell or ()) if table and len(set(cells)) < len(cells) else part
    return ordered


def _join_parts(rows: list[Row]) -> list[Row]:
    """Join the parts of one line that were written at different times, such as a label and its text."""
    joined: list[Row] = []
    levels: dict[int, list[int]] = defaultdict(list)
    for row in rows:
        level = levels[round(row.main.baseline)]
        at = next((at for at in level if _belong_together(joined[at], row)), None)
        if at is None:
            level.append(len(joined))
            joined.append(row)
        else:
            joined[at] = make_row(sorted(joined[at].pieces + row.pieces, key=lambda piece: piece.box.left))
    return joined


def _belong_together(one: Row, other: Row) -> bool:
    first, second = (one, other) if one.left < other.left else (other, one)
    size, gap = first.main.size, second.left - first.right
    if first.main.cell != second.main.cell or gap > size * (3 if LONE_LABEL.fullmatch(first.text) else 0.5):
        return False
    inked = [[piece.box for piece in row.pieces if piece.text.strip()] for row in (first, second)]
    return not any(min(a.right, b.right) - max(a.left, b.left) > 0.3 * size for a in inked[0] for b in inked[1])


def _sort_blocks(rows: list[Row], page: Box) -> list[Row]:
    """A block of rows waits for those that lie above it. Programs write footers first and text boxes last."""
    if all(one.main.baseline <= other.main.baseline for one, other in pairwise(rows)):
        return rows
    blocks = [[rows[0]]]
    for last, row in pairwise(rows):
        in_table = last.main.cell and row.main.cell and last.main.cell.table == row.main.cell.table
        if not (in_table or 0 <= row.main.baseline - last.main.baseline < 1.9 * row.main.size):
            blocks.append([])
        blocks[-1].append(row)
    boxes = [_enclose(block, page) for block in blocks]
    ordered: list[Row] = []
    waiting = list(range(len(blocks)))
    while waiting:
        free = (at for at in waiting if not any(_comes_before(boxes[other], boxes[at], page) for other in waiting))
        waiting.remove(at := next(free))
        ordered += blocks[at]
    return ordered


def _enclose(block: list[Row], page: Box) -> Box:
    """From the first baseline to the last. A very short block still takes up some of its column."""
    left, baselines = min(row.left for row in block), [row.main.baseline for row in block]
    return Box(left, min(baselines), max(left + page.right / 10, *(row.right for row in block)), max(baselines))


def _comes_before(one: Box, other: Box, page: Box) -> bool:
    if one.bottom > other.top - 4:
        return False
    shared = min(one.right, other.right) - max(one.left, other.left)
    in_line = shared > min(one.right - one.left, other.right - other.left) / 3
    return in_line or one.bottom < OUTER_MARGIN * page.bottom or other.top > (1 - OUTER_MARGIN) * page.bottom


def _split_columns(rows: list[Row], width: float) -> list[Row]:
    """Undo two columns that were written line by line across the page, or the right one first.

    Options may stand in two columns too. So the right side counts as a column only if it has numbers and letters.
    """
    low, high = (share * width for share in GUTTER)
    starts = [
        (piece.box.left, "".join(later.text for later in row.pieces[at : at + 3]).strip())
        for row in rows
        for at, piece in enumerate(row.pieces)
        if low < piece.box.left < high and not piece.cell and (not at or _is_after_gap(row.pieces[at - 1], piece))
    ]
    numbered = [left for left, text in starts if NUMBERED.match(text)]
    if not numbered or sum(bool(LETTERED.match(text)) for _, text in starts) < 3:
        return rows
    gutter = min(numbered) - 1
    ordered: list[Row] = []
    # A row that crosses the gutter, such as a title, ends the columns above it.
    for crosses, group in groupby(
        sorted(rows, key=lambda row: row.main.baseline), key=lambda row: _crosses(row, gutter)
    ):
        band = {id(row) for row in group}
        part = [row for row in rows if id(row) in band]
        for is_right in () if crosses else (False, True):
            sides = ([piece for piece in row.pieces if (piece.box.left > gutter) == is_right] for row in part)
            ordered += [make_row(side) for side in sides if any(piece.text.strip() for piece in side)]
        ordered += part if crosses else []
    return ordered if sum(_crosses(row, gutter) for row in rows) <= len(rows) / 10 + 1 else rows


def _is_after_gap(last: Piece, piece: Piece) -> bool:
    return not last.text.strip() or piece.box.left - last.box.right > piece.size


def _crosses(row: Row, x: float) -> bool:
    return any(piece.box.left < x < piece.box.right - piece.size / 2 and piece.text.strip() for piece in row.pieces)
