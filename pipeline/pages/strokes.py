"""Find the text whose meaning rests on a straight line: a fraction, a root, an overline, a struck or stressed letter.

The layer lacks the line, so one over two would be read as "1 2". The borders of a table, a rule across the page and a
line under a whole option change no meaning.
"""

from collections import defaultdict
from collections.abc import Iterator

from pipeline.pages.spans import Box, Strip

# In points.
JOINT = 2


def find_stroked(rows: list[Strip], rules: list[Box], walls: list[Box], page: Box) -> Iterator[int]:
    """`rules` lie flat and `walls` stand upright."""
    walls_at = defaultdict(list)
    for wall in walls:
        for x in range(round(wall.left) - JOINT, round(wall.right) + JOINT + 1):
            walls_at[x].append(wall)

    def is_border(rule: Box) -> bool:
        return all(
            any(wall.top - JOINT < rule.top < wall.bottom + JOINT for wall in walls_at[round(x)])
            for x in (rule.left, rule.right)
        )

    for rule in rules:
        if is_border(rule):
            continue
        near = {
            index: row
            for index, row in enumerate(rows)
            if -row.main.size < row.main.baseline - rule.top < 1.5 * row.main.size
            and row.left - row.main.size < rule.right
            and rule.left < row.right + row.main.size
        }
        if _is_fraction(rule, list(near.values())):
            yield from near
        elif rule.right - rule.left < page.right / 2:
            underlined = [row for row in near.values() if _underlines(rule, row)]
            # Any lower, it may as well be an overline in the next row.
            if not any(rule.top - row.main.baseline < 0.125 * row.main.size for row in underlined):
                yield from (index for index, row in near.items() if row not in underlined and _marks(rule, row))


def _is_fraction(bar: Box, rows: list[Strip]) -> bool:
    """Whether it has text over and under it, and just spans that."""
    spans = [
        span
        for row in rows
        for span in row.spans
        if bar.left - 3 < span.box.left < bar.right and span.box.right < bar.right + span.size / 2 and span.text.strip()
    ]
    if {span.baseline > bar.top + 1 for span in spans} != {True, False}:
        return False
    width = max(span.box.right for span in spans) - min(span.box.left for span in spans)
    return bar.right - bar.left - width < spans[0].size


def _underlines(rule: Box, row: Strip) -> bool:
    """Whether it is under the whole row, with or without its label."""
    size = row.main.size
    whole = rule.left < row.left + 1.8 * size and abs(rule.right - row.right) < size / 2
    return whole and 0 <= rule.top - row.main.baseline < 0.25 * size


def _marks(rule: Box, row: Strip) -> bool:
    size = row.main.size
    divides = rule.left < row.left + 1 and rule.right > row.right + size
    return not divides and -0.4 * size < row.main.baseline - rule.top < 1.25 * size


def find_turned(rows: list[Strip], turned: list[Box]) -> Iterator[int]:
    """The rows that have a sign set at an angle in them. A watermark is far taller."""
    for index, row in enumerate(rows):
        size, baseline = row.main.size, row.main.baseline
        if any(
            box.bottom - box.top < 3 * size
            and baseline - 1.5 * size < (box.top + box.bottom) / 2 < baseline + size / 2
            and row.left - size < box.right
            and box.left < row.right + size
            for box in turned
        ):
            yield index
