"""A page's text layer, as lines with their places.

A layer is sound only if its letters are Latin, Cyrillic or Greek and under 1% of it is junk. Arabic script is never
trusted, since it comes out scrambled yet plausible, and neither is the machine-read text behind a scan.
"""

import re
import unicodedata
from collections import Counter
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

from normalization.scripts import mend_degrees
from pipeline.pages.spans import DAMAGE, Box, Span, Strip, find_tangled, split_cells, split_rows, write_cell
from pipeline.pages.strokes import find_stroked, find_turned

FIGURE = "\N{OBJECT REPLACEMENT CHARACTER}"

MAX_JUNK = 0.01
# Cyrillic in a font with no map to Unicode comes out as "Âîïðîñ".
MAX_LATIN_1 = 0.4
MAX_PICTURE_AREA = 0.5
# More curves than this are probably letters drawn as outlines, which the layer lacks.
MAX_CURVES = 150
# Ten times a dense page.
MAX_CHARACTERS = 50_000
SCRIPTS = ("LATIN", "CYRILLIC", "GREEK", "MATHEMATICAL", "MODIFIER")
# All but a single space, which needs no change.
GAP = re.compile(r"\s{2,}|[^\S ]")


class Artwork(NamedTuple):
    """Where a page has anything but upright text."""

    pictures: list[Box]
    curves: list[Box]
    # Straight lines, flat and upright, and the outlines of boxes.
    rules: list[Box]
    walls: list[Box]
    frames: list[Box]
    # Text at an angle.
    turned: list[Box]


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


def make_layer(page: Box, spans: list[Span], art: Artwork) -> Layer | None:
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
        or sum(map(_measure_area, art.pictures)) > MAX_PICTURE_AREA * _measure_area(page)
        or len(art.curves) + len(art.pictures) > MAX_CURVES
    ):
        return None
    junk = {ord(character): DAMAGE for character in characters if _sort_character(character) == "junk"}
    rows = split_rows([span._replace(text=span.text.translate(junk)) for span in spans] if junk else spans)
    damaged = {*find_tangled(rows), *find_stroked(rows, art.rules, art.walls, page), *find_turned(rows, art.turned)}
    lines = [_write_line(row, art.walls, damaged=index in damaged) for index, row in enumerate(rows)]
    shapes = [frame for frame in art.frames if not any(_is_inside(span, frame) for span in spans)]
    return Layer(page.right, page.bottom, lines, art.pictures + art.curves + shapes)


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


def _is_inside(span: Span, frame: Box) -> bool:
    middle = (span.box.left + span.box.right) / 2
    return frame.left < middle < frame.right and frame.top < span.baseline < frame.bottom and bool(span.text.strip())


def _write_line(row: Strip, walls: list[Box], *, damaged: bool) -> Line:
    text = "\t".join(map(write_cell, split_cells(row, walls))).strip()
    text = GAP.sub(lambda gap: "\t" if "\t" in gap[0] or len(gap[0]) > 3 else " ", text)
    place = row.left, row.main.box.top, row.right, row.main.box.bottom, row.main.size
    left, top, right, bottom, size = (round(value, 1) for value in place)
    bold = all(span.bold for span in row.spans if span.text.strip())
    return Line(mend_degrees(text) + DAMAGE * damaged, left, top, right, bottom, size, bold)
