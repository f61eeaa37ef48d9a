"""Turn the pieces of text on one page, and what is drawn around them, into a layer."""

import re
from collections.abc import Sequence
from itertools import pairwise

from pipeline.documents.formats.pdf.artwork import Artwork, HeightIndex, join_pictures, measure_area, overlaps
from pipeline.documents.formats.pdf.layer import MARGIN, Layer, PrintedLine
from pipeline.documents.formats.pdf.order import order_rows
from pipeline.documents.formats.pdf.rows import PrintedPiece, Row, find_tangled, split_at_gaps, split_rows, write_pieces
from pipeline.documents.formats.pdf.soundness import is_sound, sort_character
from pipeline.documents.formats.pdf.strokes import find_stroked, find_turned, write_blanks
from pipeline.documents.formats.styles import tidy_spans
from pipeline.documents.lines import DAMAGE, Box, Span

# A picture that covers more of the page is a scan.
MAX_PICTURE_AREA = 0.7
# More small shapes than this are probably letters, which the layer lacks.
MAX_OUTLINES = 150
# All but a single space, which needs no change.
GAP = re.compile(r"\s{2,}|[^\S ]")


def make_layer(
    page: Box, pieces: list[PrintedPiece], art: Artwork, rules: list[Box], *, has_notes: bool
) -> Layer | None:
    """The page's layer, or None if it cannot be trusted. `rules` are the flat lines that are no borders."""
    text, pictures = _join_words(pieces), join_pictures(art.pictures)
    in_body = sum(box.bottom > MARGIN * page.bottom and box.top < (1 - MARGIN) * page.bottom for box in pictures)
    if (
        not is_sound(text)
        or any(measure_area(box) > MAX_PICTURE_AREA * measure_area(page) for box in pictures)
        or art.outlines + in_body > MAX_OUTLINES
    ):
        return None
    if junk := {ord(character): DAMAGE for character in set(text) if sort_character(character) == "junk"}:
        pieces = [piece._replace(text=piece.text.translate(junk)) for piece in pieces]
    rows = order_rows(split_rows(pieces), page)
    rules = write_blanks(rows, rules)
    damaged = {*find_tangled(rows), *find_stroked(rows, rules, page), *find_turned(rows, art.turned)}
    lines = [_write_line(row, art.walls, damaged=index in damaged) for index, row in enumerate(rows)]
    figures = pictures + join_pictures(art.curves) + _find_empty(art.frames, pieces, page)
    rounded = [Box(*(round(edge, 1) for edge in box)) for box in figures]
    return Layer(page.right, page.bottom, lines, rounded, has_notes)


def _join_words(pieces: list[PrintedPiece]) -> str:
    gaps = (abs(other.box.left - one.box.right) > 0.2 * one.size for one, other in pairwise(pieces))
    return "".join([piece.text + " " * gap for piece, gap in zip(pieces, [*gaps, False], strict=False)])


def _find_empty(frames: list[Box], pieces: list[PrintedPiece], page: Box) -> list[Box]:
    """The frames that have no text in them, and are neither an empty cell nor the shadow or edge of a full one."""
    if not frames:
        return []
    index = HeightIndex(((frame, None) for frame in frames), page.bottom)
    full = {
        frame
        for piece in pieces
        for frame, _ in index.find(piece.baseline - piece.size / 3)
        if frame.left < (piece.box.left + piece.box.right) / 2 < frame.right and piece.text.strip()
    }
    small = [box for box in full if measure_area(box) < measure_area(page) / 3]
    return [frame for frame in frames if frame not in full and not any(_is_beside(frame, box) for box in small)]


def _is_beside(frame: Box, full: Box) -> bool:
    """Whether it touches a full frame, and has that one's top and bottom or its two sides."""
    same = [abs(one - other) < 4 for one, other in zip(frame, full, strict=True)]
    return overlaps(frame, full, 2) and ((same[0] and same[2]) or (same[1] and same[3]))


def _write_line(row: Row, walls: list[Box], *, damaged: bool) -> PrintedLine:
    tidy = _join_pieces(row, walls) if len(row.pieces) > 1 else [Span(row.main.text.strip(), *row.main.style[1:])]
    spans = tuple([Span(GAP.sub(_write_gap, span.text), *span[1:]) for span in tidy])
    if damaged:
        spans = (*spans[:-1], spans[-1]._replace(text=spans[-1].text + DAMAGE))
    place = row.left, row.main.box.top, row.right, row.main.box.bottom, row.main.size
    left, top, right, bottom, size = [round(value, 1) for value in place]
    return PrintedLine("".join([span.text for span in spans]), spans, left, top, right, bottom, size, row.main.cell)


def _write_gap(gap: re.Match[str]) -> str:
    return "\t" if "\t" in gap[0] or len(gap[0]) > 3 else " "


def _join_pieces(row: Row, walls: list[Box]) -> Sequence[Span]:
    parts: list[Span] = []
    for part in split_at_gaps(row, walls):
        for span in [Span("\t")] * bool(parts) + write_pieces(part):
            # Spaces go with the text before them, so that their own style counts for nothing.
            words = span.text.lstrip()
            if parts and words != span.text:
                parts[-1] = parts[-1]._replace(text=parts[-1].text + span.text[: len(span.text) - len(words)])
            if words:
                parts.append(Span(words, *span[1:]))
    return tidy_spans(parts)
