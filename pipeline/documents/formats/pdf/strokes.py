"""Find the text whose meaning rests on a straight line: a fraction, a root, an overline, a struck or stressed letter.

The layer lacks the line, so one over two would be read as "1 2". The borders of a table, a rule across the page and a
line under whole words change no meaning.
"""

from collections.abc import Iterator
from itertools import pairwise

from pipeline.documents.formats.pdf.backdrop import DEEPEST_UNDERLINE
from pipeline.documents.formats.pdf.layer import LISTED
from pipeline.documents.formats.pdf.rows import PrintedPiece, Row, make_row
from pipeline.documents.lines import Box, Span

# Deeper than this under a row, as a share of the type's size, a short line may be an overline in the next row.
SURE_UNDERLINE = 0.16


def write_blanks(rows: list[Row], rules: list[Box]) -> list[Box]:
    """Put ____ into the rows that have a blank drawn in them. Gives the other rules."""
    others = []
    for rule in rules:
        for index, row in enumerate(rows):
            size, inked = row.main.size, [piece for piece in row.pieces if piece.text.strip()]
            if (
                _lies_under(rule, row)
                and 1.5 * size < rule.right - rule.left < 20 * size
                and row.left - size < rule.right
                and rule.left < row.right + 1.5 * size
                and not any(piece.box.left < rule.right - 1 and rule.left + 1 < piece.box.right for piece in inked)
                and not _is_fraction(rule, list(_find_near(rule, rows).values()))
            ):
                box = row.main.box._replace(left=rule.left, right=rule.right)
                blank = PrintedPiece(" ____ ", box, row.main.baseline, size, Span(""), row.main.cell)
                beside = [piece for piece in row.pieces if not rule.left - 1 < piece.box.left < rule.right - 1]
                at = sum(piece.box.left < rule.left for piece in beside)
                rows[index] = make_row([*beside[:at], blank, *beside[at:]])
                break
        else:
            others.append(rule)
    return others


def find_stroked(rows: list[Row], rules: list[Box], page: Box) -> Iterator[int]:
    """The indexes of the rows whose meaning rests on one of `rules`."""
    for rule in rules:
        near = _find_near(rule, rows)
        underlined = [row for row in near.values() if _underlines(rule, row)]
        in_list = bool(underlined) and all(LISTED.match(row.text) for row in near.values())
        if not in_list and _is_fraction(rule, list(near.values())):
            yield from near
        elif rule.right - rule.left < page.right / 2 and not (in_list and _starts_early(rule, underlined[0])):
            if not any(_is_sure_underline(rule, row) for row in underlined):
                yield from (
                    index
                    for index, row in near.items()
                    if row not in underlined and _marks(rule, row, is_underline=bool(underlined))
                )
        elif not underlined:
            yield from (index for index, row in near.items() if _strikes(rule, row))
    yield from (index for index, row in enumerate(rows) if rules and _has_stressed_letter(row))


def _find_near(rule: Box, rows: list[Row]) -> dict[int, Row]:
    return {
        index: row
        for index, row in enumerate(rows)
        if -row.main.size < row.main.baseline - rule.top < 1.5 * row.main.size
        and row.left - row.main.size < rule.right
        and rule.left < row.right + row.main.size
    }


def _is_fraction(bar: Box, rows: list[Row]) -> bool:
    """Whether it has text over and under it, and just spans that. The two parts of a long fraction are centred."""
    pieces = [
        piece
        for row in rows
        for piece in row.pieces
        if bar.left - 3 < piece.box.left < bar.right
        and piece.box.right < bar.right + piece.size / 2
        and piece.text.strip()
    ]
    parts = [
        [piece.box for piece in pieces if (piece.baseline > bar.top + 1) == is_under] for is_under in (True, False)
    ]
    if not all(parts):
        return False
    size, length = pieces[0].size, bar.right - bar.left
    ends = [(min(box.left for box in part), max(box.right for box in part)) for part in parts]
    is_centred = all(abs(left + right - bar.left - bar.right) < 2 * size for left, right in ends)
    is_prose = all(right - left > 0.9 * length > 12 * size for left, right in ends)
    return (
        length - max(right - left for left, right in ends) < size and (length < 6 * size or is_centred) and not is_prose
    )


def _lies_under(rule: Box, row: Row) -> bool:
    return -0.05 * row.main.size <= rule.top - row.main.baseline < DEEPEST_UNDERLINE * row.main.size


def _underlines(rule: Box, row: Row) -> bool:
    """Whether the rule begins and ends with some of the row's text."""
    over = [
        piece.box
        for piece in row.pieces
        if piece.style.underline and rule.left < piece.box.right and piece.box.left < rule.right
    ]
    slack = row.main.size / 2
    return (
        _lies_under(rule, row)
        and bool(over)
        and over[0].left - slack < rule.left
        and rule.right < over[-1].right + slack
    )


def _starts_early(rule: Box, row: Row) -> bool:
    """Whether it begins under a row's label. The next row has its label there, and so no root or overline."""
    return rule.left < row.left + 1


def _is_sure_underline(rule: Box, row: Row) -> bool:
    is_whole = rule.left < row.left + 2.5 * row.main.size and rule.right > row.right - row.main.size
    depth = (rule.top - row.main.baseline) / row.main.size
    return depth < (SURE_UNDERLINE if is_whole else 0.125) or (is_whole and rule.right - rule.left > 8 * row.main.size)


def _marks(rule: Box, row: Row, *, is_underline: bool) -> bool:
    """Whether the rule may be part of this row. One that underlines the row above must be closer to count."""
    size = row.main.size
    reach = 1.05 if is_underline and "√" not in row.text else 1.25
    divides = rule.left < row.left + 1 and rule.right > row.right + size
    return not divides and -0.4 * size < row.main.baseline - rule.top < reach * size


def _strikes(rule: Box, row: Row) -> bool:
    return 0.15 * row.main.size < row.main.baseline - rule.top < 0.5 * row.main.size and row.left - 3 < rule.left


def _has_stressed_letter(row: Row) -> bool:
    """Whether an underline begins or ends inside a word, as in a question on stress or pronunciation."""
    return any(
        one.style.underline != other.style.underline
        # Chinese and Japanese have no capitals, and no spaces that would show where a word ends.
        and all(letter.lower() != letter.upper() for letter in (one.text[-1], other.text[0]))
        and other.box.left - one.box.right < 0.2 * one.size
        # A raised and underlined letter is an abbreviation, as in "nº".
        and abs(one.baseline - other.baseline) < 0.1 * one.size
        for one, other in pairwise(row.pieces)
    )


def find_turned(rows: list[Row], turned: list[Box]) -> Iterator[int]:
    """The rows that have a sign set at an angle in them. A watermark is far taller."""
    for index, row in enumerate(rows if turned else ()):
        size, baseline = row.main.size, row.main.baseline
        if any(
            box.bottom - box.top < 3 * size
            and baseline - 1.5 * size < (box.top + box.bottom) / 2 < baseline + size / 2
            and row.left - size < box.right
            and box.left < row.right + size
            for box in turned
        ):
            yield index
