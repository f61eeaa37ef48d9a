"""Put the rows of a page in reading order.

Most programs write a page in that order, and sorting by place would mix its columns. So the written order stands,
except where the places show that it is wrong.
"""

import re
from collections import defaultdict
from itertools import groupby, pairwise, takewhile

from pipeline.documents.formats.pdf.layer import MARGIN
from pipeline.documents.formats.pdf.rows import LONE_LABEL, PrintedPiece, Row, make_row
from pipeline.documents.lines import Box

NUMBERED = re.compile(r"(?:[^\W\d]+\.? ?)?\d+ ?[.):]")
LETTERED = re.compile(r"\(?[^\W\d][.)]")
# The shares of the page's width between which a second column may begin.
GUTTER = 0.4, 0.62
# The share of the page's height, at its top and bottom, that no column reaches into.
OUTER_MARGIN = 0.04
# A page with more blocks of text is a map or a chart, and keeps the order in which it was written.
MAX_BLOCKS = 500


def drop_repeats(pieces: list[PrintedPiece]) -> list[PrintedPiece]:
    """Text that is drawn again almost in the same place, for bold type or a shadow, is read once and as bold."""
    kept: list[PrintedPiece] = []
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


def is_interleaved(pieces: list[PrintedPiece]) -> bool:
    """Whether some text was written into the holes of a line that was already there.

    LibreOffice writes a line in its main font first, and then the letters that this font lacks.
    """
    written: dict[int, list[Box]] = defaultdict(list)
    for piece in pieces:
        level, start = written[round(piece.baseline)], piece.box.left + 0.15 * piece.size
        if piece.text.strip() and any(box.left < start < box.right - 0.1 * piece.size for box in level[-50:]):
            return True
        level.append(piece.box)
    return False


def fill_holes(pieces: list[PrintedPiece]) -> list[PrintedPiece]:
    """Put the pieces of each line in the order of their places, unless they lie on top of each other."""
    levels: dict[object, list[int]] = defaultdict(list)
    for index, piece in enumerate(pieces):
        levels[round(piece.baseline), piece.cell].append(index)
    moved: dict[int, list[PrintedPiece]] = {}
    for level in levels.values():
        runs: list[list[int]] = []
        for index in sorted(level, key=lambda index: pieces[index].box.left):
            if not runs or pieces[index].box.left - pieces[runs[-1][-1]].box.right > 0.9 * pieces[index].size:
                runs.append([])
            runs[-1].append(index)
        for run in (run for run in runs if run != sorted(run)):
            inked = [pieces[index] for index in run if pieces[index].text.strip()]
            if all(one.box.right - other.box.left < 0.25 * one.size for one, other in pairwise(inked)):
                moved |= {index: [] for index in run} | {min(run): [pieces[index] for index in run]}
    return [placed for index, piece in enumerate(pieces) for placed in moved.get(index, [piece])]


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
        level = int(row.main.baseline // 4)
        near = (at for step in (0, -1, 1) for at in levels[level + step])
        if (at := next((at for at in near if _belong_together(joined[at], row)), None)) is None:
            levels[level].append(len(joined))
            joined.append(row)
            continue
        labels, text = sorted((joined[at], row), key=lambda part: not _is_labels(part))
        level_pieces = [piece._replace(baseline=text.main.baseline) for piece in labels.pieces]
        pieces = (level_pieces if _is_labels(labels) else labels.pieces) + text.pieces
        joined[at] = make_row(sorted(pieces, key=lambda piece: piece.box.left))
    return joined


def _is_labels(row: Row) -> bool:
    return all(LONE_LABEL.fullmatch(word) for piece in row.pieces for word in piece.text.split())


def _belong_together(one: Row, other: Row) -> bool:
    first, second = (one, other) if one.left < other.left else (other, one)
    size, step = first.main.size, abs(first.main.baseline - second.main.baseline)
    if step > 0.3 * size or first.main.cell != second.main.cell:
        return False
    # A label may stand a little higher than its text, and well before it.
    is_label = _is_labels(first)
    if second.left - first.right > size * (3 if is_label else 0.5) or (step > 0.1 * size and not is_label):
        return False
    inked = [[piece.box for piece in row.pieces if piece.text.strip()] for row in (first, second)]
    return not any(min(a.right, b.right) - max(a.left, b.left) > 0.3 * size for a in inked[0] for b in inked[1])


def _sort_blocks(rows: list[Row], page: Box) -> list[Row]:
    """A block of rows waits for those that lie above it. Programs write footers first and text boxes last."""
    footer = list(takewhile(lambda row: row.main.baseline > (1 - MARGIN) * page.bottom, rows))
    # Most pages are in order, but for a footer that comes first.
    usual = rows[len(footer) :] + footer
    if all(one.main.baseline <= other.main.baseline for one, other in pairwise(usual)):
        return usual
    blocks = [[rows[0]]]
    for last, row in pairwise(rows):
        in_table = last.main.cell and row.main.cell and last.main.cell.table == row.main.cell.table
        if not (in_table or 0 <= row.main.baseline - last.main.baseline < 1.9 * row.main.size):
            blocks.append([])
        blocks[-1].append(row)
    if len(blocks) > MAX_BLOCKS:
        return rows
    boxes = [_enclose(block, page) for block in blocks]
    waiting = {
        at: {other for other, one in enumerate(boxes) if _comes_before(one, box, page)} for at, box in enumerate(boxes)
    }
    ordered: list[Row] = []
    while waiting:
        at = next(at for at, above in waiting.items() if not above)
        ordered += blocks[at]
        del waiting[at]
        for above in waiting.values():
            above.discard(at)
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


def _is_after_gap(last: PrintedPiece, piece: PrintedPiece) -> bool:
    return not last.text.strip() or piece.box.left - last.box.right > piece.size


def _crosses(row: Row, x: float) -> bool:
    return any(piece.box.left < x < piece.box.right - piece.size / 2 and piece.text.strip() for piece in row.pieces)
