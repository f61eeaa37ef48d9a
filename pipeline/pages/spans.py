"""Put a page's pieces of text into rows, and write each row out with its raised and lowered text.

A layer has "x2" for x², and only the size and place of the 2 tell them apart. Whatever cannot be written on one line,
such as a matrix or an arrow over a letter, gets DAMAGE, which holds its question.
"""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from normalization.scripts import shift

DAMAGE = "\N{REPLACEMENT CHARACTER}"
EXPONENT = re.compile(r"[\w+\-−]{1,5}")
BASE = re.compile(r"[\w)\]}|′']$")
# Signs that mean the same whether they are raised or not.
ALWAYS_RAISED = set("®™′'*")
# The bonds of a structural formula, or what stands over a letter.
ONLY_STROKES = re.compile(r"[\s|‖│║/\\¯‾^~˙←-⇿⟵-⟿]+")


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float


class Span(NamedTuple):
    text: str
    box: Box
    baseline: float
    size: float
    bold: bool


class Strip(NamedTuple):
    """The spans of one row."""

    spans: list[Span]
    # The one that the others are raised or lowered from.
    main: Span
    left: float
    right: float


def split_rows(spans: list[Span]) -> list[Strip]:
    """Spans keep the order in which they were written, since sorting them by place would mix columns."""
    rows: list[list[Span]] = []
    # The row's latest span of full size.
    base: Span | None = None
    for span in spans:
        if base and _goes_on(base, rows[-1][-1], span):
            rows[-1].append(span)
            if span.text.strip() and not (base.text.strip() and _is_smaller(span, base)):
                base = span
        else:
            rows.append([span])
            base = span
    return [_make_strip(row, inked) for row in rows if (inked := [span for span in row if span.text.strip()])]


def _make_strip(row: list[Span], inked: list[Span]) -> Strip:
    if len(inked) == 1:
        return Strip(row, inked[0], inked[0].box.left, inked[0].box.right)
    return Strip(row, _find_main(inked), min(span.box.left for span in inked), max(span.box.right for span in inked))


def _goes_on(base: Span, last: Span, span: Span) -> bool:
    size, step = max(span.size, base.size), abs(span.baseline - base.baseline)
    if _is_smaller(span, base) and base.box.right - size < span.box.left < last.box.right + size / 2:
        # The charge of SO₄²⁻ is far from the 4, and may begin back at the O.
        return step < size
    return step < 0.7 * size and span.box.left > last.box.right - size


def _is_smaller(span: Span, other: Span) -> bool:
    return span.size < 0.9 * other.size


def _find_main(spans: list[Span]) -> Span:
    """A tall bracket or an integral sign is larger still, but sits on no baseline."""
    return max(spans, key=lambda span: (any(map(str.isalnum, span.text)), bool(span.text.strip()), round(span.size)))


def find_tangled(rows: list[Strip]) -> Iterator[int]:
    """The rows that are parts of one formula: those that touch, and are too close to be two lines."""
    ordered = sorted(enumerate(rows), key=lambda entry: entry[1].main.baseline)
    reach = max((row.main.size for row in rows), default=0)
    for place, (index, row) in enumerate(ordered):
        if ONLY_STROKES.fullmatch(row.main.text) and all(ONLY_STROKES.fullmatch(span.text) for span in row.spans):
            yield index
        for later in range(place + 1, len(ordered)):
            other_index, other = ordered[later]
            if (step := other.main.baseline - row.main.baseline) > reach:
                break
            smaller, size = sorted((row.main.size, other.main.size))
            close = step < (size if smaller < 0.9 * size else 0.92 * size)
            # A large stamp across the page is no part of a formula.
            if close and size < 2.5 * smaller and _touch(row, other, 0.6 * size):
                yield from (index, other_index)


def _touch(row: Strip, other: Strip, gap: float) -> bool:
    return row.left - gap < other.right and other.left - gap < row.right


def split_cells(row: Strip, walls: list[Box]) -> list[list[Span]]:
    """At each wide gap, and each upright line of a table."""
    crossing = [wall.left for wall in walls if wall.top < row.main.baseline - row.main.size / 3 < wall.bottom]
    cells, end = [[row.spans[0]]], row.spans[0].box.right
    for last, span in pairwise(row.spans):
        if span.box.left - end > 1.5 * row.main.size or any(last.box.left < x <= span.box.left for x in crossing):
            cells.append([])
        cells[-1].append(span)
        end = max(end, span.box.right)
    return cells


def write_cell(cell: list[Span]) -> str:
    if len(cell) == 1:
        return cell[0].text
    main = _find_main(cell)
    groups = _group_scripts(cell, main)
    text, end = "", cell[0].box.left
    for index, (script, spans) in enumerate(groups):
        left, written = spans[0].box.left, write_cell(spans)
        gap = left - end > 0.2 * main.size
        if script and not _is_smaller(spans[0], main):
            # Typed at full size and moved by hand, it is an exponent only if it is short and hard by its base.
            close = abs(left - end) < 0.2 * main.size
            sound = close and bool(BASE.search(text) and EXPONENT.fullmatch(written.rstrip()))
        elif end - left > 0.3 * main.size and written.strip():
            sound = _is_stacked_pair(groups, index)
        else:
            # Two heights in a row, at one size, could be x to the a to the b.
            sound = not (script and index and groups[index - 1][0] == script and not gap)
        text += " " * gap + shift(written, script) + DAMAGE * (not sound)
        end = max([end, *(span.box.right for span in spans if span.text.strip() or not script)])
    return text


Group = tuple[str | None, list[Span]]


def _group_scripts(cell: list[Span], main: Span) -> list[Group]:
    """Each exponent or index, with those of its own, and each other span alone."""
    groups: list[Group] = []
    for span in cell:
        core, rise = span.text.strip(), (main.baseline - span.baseline) / (main.size or 1)
        if groups and groups[-1][0]:
            first, last = groups[-1][1][0], groups[-1][1][-1]
            level = abs(span.baseline - first.baseline) < 0.1 * first.size
            if -0.3 * first.size < span.box.left - last.box.right < main.size / 2 and (
                level or (core and _is_smaller(span, first) and abs(span.baseline - first.baseline) < 0.7 * first.size)
            ):
                groups[-1][1].append(span)
                continue
        shifted = core and core not in ALWAYS_RAISED and abs(rise) > (0.04 if _is_smaller(span, main) else 0.15)
        groups.append((("superscript" if rise > 0 else "subscript") if shifted else None, [span]))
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
