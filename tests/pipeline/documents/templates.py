"""Write one small bank in many layouts, each given as a template."""

import re

from pipeline.documents.lines import Cell, Line, Link, Span
from pipeline.documents.parser import parse_document
from tests.helpers import KAZAKH

THINGS = ["river", "mountain", "ocean", "desert", "island", "lake"]
NAMES = ["Alder", "Birch", "Cedar", "Damson"]
BANK = [
    (f"Which {thing} is the largest of all?", [f"{name} {thing}" for name in NAMES], key)
    for thing, key in zip(THINGS, (1, 3, 0, 2, 3, 1), strict=True)
]
STYLES = {"b": {"bold": True}, "u": {"underline": True}, "r": {"colour": "ff0000"}, "g": {"colour": "00aa00"}}
STYLES |= {"h": {"highlight": "yellow"}, "i": {"italic": True}}


def write_bank(template, bank=BANK):
    """{n} is the number, {q} the stem, {a} to {d} the options, and {K}, {k}, {N} and {t} the key as a capital, a small
    letter, a number and a text. ‹right¦wrong› gives the first for the right option. It stands in the option's line."""
    parts = []
    for number, (stem, options, key) in enumerate(bank, 1):
        names = dict(zip("abcd", options, strict=True)) | {"n": number, "q": stem, "thing": THINGS[number - 1]}
        names |= {"K": "ABCD"[key], "k": "abcd"[key], "N": key + 1, "t": options[key]}
        for line in template.splitlines(keepends=True):
            side = 1 if f"{{{'abcd'[key]}}}" in line else 2
            parts.append(re.sub("‹(.*?)¦(.*?)›", lambda match, side=side: match[side], line).format(**names))
    return "".join(parts)


def make_lines(text, unit="paragraph"):
    """A line that opens with "~" is wrapped, and with "^" a heading. ‖ parts cells. ⟦b:bold⟧ has a style."""
    lines, link, table = [], Link.APART, 0
    for number, typed in enumerate(text.split("\n"), 1):
        if not typed:
            link, table = Link.APART, table + 1
            continue
        link = {"~": Link.WRAPPED, "^": Link.HEADING}.get(typed[0], link)
        for column, cell in enumerate(typed.lstrip("~^").split("‖")):
            for paragraph in filter(None, cell.split("¶")):
                place = Cell(table, number, column) if "‖" in typed else None
                lines.append(Line(_make_spans(paragraph), unit, number if unit != "page" else 1, link, cell=place))
                link = Link.NEW_LINE
    return lines


def _make_spans(text):
    parts = re.findall("⟦(\\w):(.*?)⟧|([^⟦]+)", text)
    return tuple(Span(plain or styled, **STYLES.get(style, {})) for style, styled, plain in parts)


def parse(text, keys="", unit="paragraph", profile=KAZAKH, **settings):
    return parse_document(make_lines(text, unit), profile, keys=make_lines(keys), **settings)


def list_questions(document):
    """Each question as BANK has it. A held one is its reason, and one without a key has no third part."""
    return [q.reason or (q.stem, q.options, *q.marked) for q in document.questions]
