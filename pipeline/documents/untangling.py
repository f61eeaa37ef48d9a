"""Bring unusual habits into the usual shape before questions are looked for.

A line may be a row of fields, several questions may share a paragraph, a key may stand before each number, and a table
may have a column of ticks.
"""

import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, groupby, pairwise

from normalization.grammar.option_labels import LabelGrammar
from normalization.grammar.question_numbers import NumberGrammar
from pipeline.documents.lines import Cell, Link, Span
from pipeline.documents.pieces import Piece

# "( B ) 12.", "__B__ 12." and "B 12.", or an empty blank.
KEY_BEFORE = re.compile(
    r"(?:[(（\[]\s*([A-H1-5]{0,5})\s*[)）\]]|_{1,12}+\s*([A-H]?)\s*_{0,12}+|([A-H])\s)\s*(?=(\d{1,4})\s?[.、．)])"
)
TICK_CELL = re.compile(r"[-+*✓✔√✅☑]")
BADGE_NUMBER = re.compile(r"\W{0,3}(\d{1,4})\W{0,2}")
DIGIT = re.compile(r"\d")
FEWEST = 3
MAX_QUESTION_CHARS = 3000
LINES_TO_LOOK_AHEAD = 12


def untangle(pieces: list[Piece], numbers: NumberGrammar, labels: LabelGrammar) -> list[Piece]:
    """The pieces in their usual shape. Keys and ticks that were taken out of the text are in `Piece.mark`."""
    pieces = _join_numbers(_split_fields(pieces), numbers)
    _lift_keys(pieces)
    return list(_split_questions(_lift_ticks(pieces), numbers, labels))


def _split_fields(pieces: list[Piece]) -> list[Piece]:
    """Most lines may be rows of a table, with a bar, a semicolon or a tab between the stem and each option."""
    plain = [piece for piece in pieces if not piece.row and not piece.is_printed]
    counts = Counter((sign, piece.text.count(sign)) for piece in plain for sign in "|;\t#" if sign in piece.text)
    (sign, size), count = max(counts.items(), key=lambda pair: pair[1] * (pair[0][1] > FEWEST), default=(("", 0), 0))
    if size <= FEWEST or count < max(FEWEST, len(pieces) / 2):
        return pieces
    cells, at = [], 0
    while at < len(pieces):
        # A cell may have line breaks in it. A line with another number of fields stays whole, and is reported.
        totals = list(accumulate(piece.text.count(sign) for piece in pieces[at : at + LINES_TO_LOOK_AHEAD]))
        if not totals[0] or size not in totals:
            cells.append(pieces[at])
            at += 1
            continue
        row, column = pieces[at].index, 0
        end = at + totals.index(size) + 1
        # A line with no sign after a row may be the end of its last cell.
        end += end < len(pieces) and sign not in pieces[end].text and not pieces[end].is_apart and sign == "\t"
        for piece in pieces[at:end]:
            for place, text in enumerate(map(str.strip, piece.text.split(sign))):
                column += bool(place)
                line = replace(piece.line, spans=(Span(text),), cell=Cell(-1, row, column))
                cells += [Piece(text, line, piece.index, 0, Link.NEW_LINE if column else Link.APART)] * bool(text)
        at = end
    return cells


def _join_numbers(pieces: list[Piece], numbers: NumberGrammar) -> list[Piece]:
    """In a badge, the word "Question" stands over its number."""
    joined: list[Piece] = []
    for piece in pieces:
        digits = BADGE_NUMBER.fullmatch(piece.text) if joined and len(joined[-1].text) < 20 and not piece.row else None
        number = digits and numbers.match(text := f"{joined[-1].text.lstrip('• ')} {digits[1]}")
        if number and number.word and number.end == len(text) and number.value == int(text.split()[-1]):
            joined[-1] = replace(joined[-1], text=text, link=Link.APART)
        else:
            joined.append(piece)
    return joined


def _lift_keys(pieces: list[Piece]) -> None:
    found = [(at, match) for at, piece in enumerate(pieces) if (match := KEY_BEFORE.match(piece.text))]
    steps = sum(int(two[4]) == int(one[4]) + 1 and b > a + 1 for (a, one), (b, two) in pairwise(found))
    if steps >= max(FEWEST, 0.7 * len(found), len(pieces) / 30):
        for at, match in found:
            pieces[at] = pieces[at].cut(match.end())
            pieces[at].mark = match[1] or match[2] or match[3] or ""


def _lift_ticks(pieces: list[Piece]) -> list[Piece]:
    """A tick in a cell of its own marks the option beside it."""
    rows = [list(group) for row, group in groupby(pieces, key=lambda piece: piece.row) if row]
    ticked = [(row, [piece for piece in row if TICK_CELL.fullmatch(piece.text)]) for row in rows if 1 < len(row) < 5]
    ticked = [(row, ticks) for row, ticks in ticked if len(ticks) == 1 and len({p.line.cell for p in row}) > 1]
    if len(ticked) < max(FEWEST, len(pieces) / 30):
        return pieces
    for row, (tick,) in ticked:
        for piece in row:
            piece.mark = tick.text
    lifted = {id(ticks[0]) for _, ticks in ticked}
    return [piece for piece in pieces if id(piece) not in lifted]


def _split_questions(pieces: Sequence[Piece], numbers: NumberGrammar, labels: LabelGrammar) -> Iterator[Piece]:
    """Cut a line before the next question's number, if options stand on both sides and no line opens with it."""

    def list_places(texts: Iterable[str]) -> Iterator[set[int]]:
        found = (label for text in texts for label in labels.find_all(text[:MAX_QUESTION_CHARS]))
        return (labels.alphabets.list_places(label.name) for label in found if not label.name.isdecimal())

    # The next number as it would be typed, and the last few lines since the number before.
    expected, seen = "", deque[str](maxlen=LINES_TO_LOOK_AHEAD)
    for at, piece in enumerate(pieces):
        text, start = piece.text, 0
        while True:
            number = numbers.match(text[start : start + 40]) if DIGIT.search(text, start, start + 16) else None
            if number and number.closer:
                expected = re.sub(r"\d+(?=\D*$)", str(number.value + 1), text[start : start + number.end].strip())
                seen.clear()
            place = text.find(f" {expected}", start, start + MAX_QUESTION_CHARS) if expected else -1
            seen.append(text[start : place if place > 0 else start + MAX_QUESTION_CHARS])
            rest = text[place + 1 + len(expected) :][:9]
            if place <= start or not (_opens_stem(rest) or (not rest and expected[:1].isalpha())):
                break
            later = [other.text for other in pieces[at + 1 : at + LINES_TO_LOOK_AHEAD]]
            is_between = len(list(list_places(seen))) >= FEWEST and 0 in next(
                list_places([text[place : place + MAX_QUESTION_CHARS], *later]), ()
            )
            is_between |= not rest and len(seen) > 1
            if not is_between or any(other.startswith(expected) for other in later):
                break
            yield _cut(piece, start, place)
            start = place + 1
        yield _cut(piece, start, None) if start else piece


def _opens_stem(text: str) -> bool:
    first = text.lstrip()[:1]
    return bool(first) and not first.islower() and not first.isdigit()


def _cut(piece: Piece, start: int, end: int | None) -> Piece:
    part = piece.cut(start, end)
    part.link = Link.NEW_LINE if start else piece.link
    return part
