"""A page's text layer, as lines with their places.

A layer is sound only if its letters are Latin, Cyrillic or Greek and under 1% of it is junk. Arabic script is never
trusted, since it comes out scrambled yet plausible, and neither is the machine-read text behind a scan.
"""

import re
import unicodedata
from collections import Counter
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from typing import Any, NamedTuple

from normalization.scripts import join_runs

FIGURE = "\N{OBJECT REPLACEMENT CHARACTER}"
DAMAGE = "\N{REPLACEMENT CHARACTER}"

MAX_JUNK = 0.01
# Cyrillic in a font with no map to Unicode comes out as "Âîïðîñ".
MAX_LATIN_1 = 0.4
MAX_PICTURE_AREA = 0.5
# More curves than this are probably letters drawn as outlines, which the layer lacks.
MAX_CURVES = 150
# Ten times a dense page.
MAX_CHARACTERS = 50_000
SCRIPTS = ("LATIN", "CYRILLIC", "GREEK", "MATHEMATICAL", "MODIFIER")
EXPONENT = re.compile(r"[\w+\-−]{1,3}")
# Signs that mean the same whether they are raised or not.
ALWAYS_RAISED = set("®™′'*")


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


class Line(NamedTuple):
    # A tab stands for a wide gap.
    text: str
    left: float
    top: float
    right: float
    bottom: float
    size: float
    bold: bool


@dataclass(frozen=True)
class Layer:
    width: float
    height: float
    lines: list[Line]
    figures: list[Box]

    @classmethod
    def load(cls, fields: dict[str, Any]) -> "Layer":
        lines, figures = [Line(*line) for line in fields["lines"]], [Box(*box) for box in fields["figures"]]
        return cls(fields["width"], fields["height"], lines, figures)


def make_layer(page: Box, spans: list[Span], pictures: list[Box], curves: list[Box], rules: list[Box]) -> Layer | None:
    """None unless the layer is sound."""
    characters = Counter("".join("".join(span.text for span in spans).split()))
    kinds: Counter[str] = Counter()
    for character, count in characters.items():
        kinds[_sort_character(character)] += count
    if (
        not 0 < characters.total() <= MAX_CHARACTERS
        or kinds["other script"]
        or kinds["junk"] >= MAX_JUNK * characters.total()
        or kinds["latin-1"] > MAX_LATIN_1 * (kinds["latin-1"] + kinds["letter"])
        or sum(map(_measure_area, pictures)) > MAX_PICTURE_AREA * _measure_area(page)
        or len(curves) + len(pictures) > MAX_CURVES
    ):
        return None
    junk = {ord(character): DAMAGE for character in characters if _sort_character(character) == "junk"}
    stacked = _find_fractions(spans, rules)
    marked = [span._replace(text=span.text.translate(junk) + DAMAGE * (span in stacked)) for span in spans]
    lines = [_join_spans(row) for row in _split_rows(marked) if any(span.text.strip() for span in row)]
    return Layer(page.right, page.bottom, lines, pictures + curves)


@cache
def _sort_character(character: str) -> str:
    category = unicodedata.category(character)
    if character == DAMAGE or category in ("Cc", "Cn", "Co", "Cs"):
        return "junk"
    if "À" <= character <= "ÿ" and character.isalpha():
        return "latin-1"
    if not character.isalpha() or character in "ªºµ" or "\N{ACCOUNT OF}" <= character <= "\N{TURNED SMALL F}":
        return "sign"
    return "letter" if unicodedata.name(character, "").startswith((*SCRIPTS, "SUPERSCRIPT")) else "other script"


def _measure_area(box: Box) -> float:
    return (box.right - box.left) * (box.bottom - box.top)


def _find_fractions(spans: list[Span], rules: list[Box]) -> set[Span]:
    """The text over and under a bar that just spans it. Read in a row, one over two would become "1 2"."""
    found: set[Span] = set()
    for bar in rules:
        near = [
            span
            for span in spans
            if -span.size < span.baseline - bar.top < 1.5 * span.size
            and bar.left - 3 < span.box.left < bar.right
            and span.box.right < bar.right + span.size / 2
            and span.text.strip()
        ]
        if {span.baseline > bar.top + 1 for span in near} == {True, False}:
            width = max(span.box.right for span in near) - min(span.box.left for span in near)
            if bar.right - bar.left - width < near[0].size:
                found.update(near)
    return found


def _split_rows(spans: list[Span]) -> list[list[Span]]:
    """Spans keep the order in which they were written, since sorting them by place would mix columns."""
    rows: list[list[Span]] = []
    for span in spans:
        last = rows[-1][-1] if rows else None
        size = max(span.size, last.size) if last else 0
        if last and abs(span.baseline - last.baseline) < 0.7 * size and span.box.left > last.box.right - size:
            rows[-1].append(span)
        else:
            rows.append([span])
    return rows


def _join_spans(row: list[Span]) -> Line:
    inked = [span for span in row if span.text.strip()]
    main = max(inked, key=lambda span: span.size)
    cells = [[row[0]]]
    for last, span in pairwise(row):
        if span.box.left - last.box.right > 1.5 * main.size:
            cells.append([])
        cells[-1].append(span)
    text = "\t".join(map(_write_cell, cells)).strip()
    text = re.sub(r"\s+", lambda gap: "\t" if "\t" in gap[0] or len(gap[0]) > 3 else " ", text)
    place = inked[0].box.left, main.box.top, inked[-1].box.right, main.box.bottom, main.size
    left, top, right, bottom, size = (round(value, 1) for value in place)
    return Line(text, left, top, right, bottom, size, all(span.bold for span in inked))


def _write_cell(cell: list[Span]) -> str:
    """A layer has "x2" for x², and only the size and place of the 2 tell them apart."""
    main = max(cell, key=lambda span: (bool(span.text.strip()), span.size))
    runs: list[tuple[str, str | None]] = []
    end = cell[0].box.left
    for span in cell:
        if span.box.left - end > 0.2 * main.size:
            runs.append((" ", None))
        end, core = span.box.right, span.text.strip()
        rise = (main.baseline - span.baseline) / (main.size or 1)
        # Words at full size are not an exponent, but the next cell of a table.
        shifted = abs(rise) > 0.04 if span.size < 0.85 * main.size else abs(rise) > 0.2 and EXPONENT.fullmatch(core)
        script = "superscript" if rise > 0 else "subscript"
        runs.append((span.text, script if shifted and core not in ALWAYS_RAISED else None))
    return join_runs(runs)
