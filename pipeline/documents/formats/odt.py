"""Read an OpenDocument text (ODT), as LibreOffice saves it, with tracked changes accepted."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import count
from pathlib import Path
from typing import NamedTuple
from xml.etree.ElementTree import Element

from pipeline.documents.formats.list_labels import spell_count
from pipeline.documents.formats.office import get_attribute, open_package
from pipeline.documents.formats.paragraphs import Paragraph, check_depth, split_paragraphs
from pipeline.documents.formats.styles import name_colour, name_highlight, style_text
from pipeline.documents.formats.symbols import read_bullet, read_symbols
from pipeline.documents.lines import DAMAGE, FIGURE, Cell, Line, Span

# A style's properties by their name, such as "font-weight".
Properties = dict[str, str]
SIGNS = {"tab": "\t", "line-break": "\n", "ruby": DAMAGE}
LEFT_OUT = ("tracked-changes", "note", "annotation", "forms", "number", "hidden-text", "title", "desc")
SHAPES = ("frame", "custom-shape", "g", "line", "rect", "ellipse", "circle", "path", "polygon", "polyline", "connector")
POINTS = {"pt": 1, "in": 72, "cm": 28.35, "mm": 2.835}
SPACES = re.compile(r"[ \t\r\n]+")
MAX_STYLE_CHAIN = 20
MAX_SPACES = 100
MAX_LEVELS = 10


def read_odt(path: Path) -> list[Line]:
    """Read the body of an ODT file. Headers, footers, footnotes and comments are left out."""
    with open_package(path) as package:
        content = package.parse("content.xml")
        shared = package.parse("styles.xml" if "styles.xml" in package.archive.NameToInfo else None)
        reader = _OdtReader([*shared.findall("styles/*"), *content.findall("automatic-styles/*")])
        return split_paragraphs(reader.read_blocks(content.findall("body/text")[0], _Place()))


class _Place(NamedTuple):
    """What a paragraph lies in."""

    depth: int = 0
    cell: Cell | None = None
    ground: str | None = None
    list_style: str | None = None
    # How many lists it lies in, and the count that the outermost has reached at each level.
    lists: int = 0
    counts: dict[int, int] = {}


class _OdtReader:
    def __init__(self, styles: list[Element]) -> None:
        self._styles = {(get_attribute(style, "family"), get_attribute(style, "name")): style for style in styles}
        self._levels = {
            (get_attribute(style, "name"), int(get_attribute(level, "level") or 1)): level
            for style in styles
            if style.tag == "list-style"
            for level in style
        }
        # The counts of earlier lists, under their id and under their style, for the lists that go on from them.
        self._counts: dict[tuple[str, str | None], dict[int, int]] = {}
        self._tables = count()
        self._inherit = cache(self._follow_chain)

    def _follow_chain(self, family: str, name: str | None) -> Properties:
        properties: Properties = {}
        for _ in range(MAX_STYLE_CHAIN):
            if name is None or (style := self._styles.get((family, name))) is None:
                break
            own = {key.rpartition("}")[2]: value for part in style for key, value in part.items()}
            properties, name = own | properties, get_attribute(style, "parent-style-name")
        return properties

    def read_blocks(self, parent: Element, place: _Place) -> Iterator[Paragraph]:
        """The paragraphs in `parent`."""
        check_depth(place.depth)
        place = place._replace(depth=place.depth + 1)
        for block in parent:
            if block.tag in ("p", "h"):
                yield from self._read_paragraph(block, place)
            elif block.tag == "list":
                yield from self._read_list(block, place)
            elif block.tag == "table":
                yield from self._read_table(block, place)
            elif block.tag in SHAPES and _is_picture(block):
                yield Paragraph([Span(FIGURE)], cell=place.cell)
            elif block.tag not in LEFT_OUT and get_attribute(block, "display") != "none":
                yield from self.read_blocks(block, place)

    def _read_table(self, table: Element, place: _Place) -> Iterator[Paragraph]:
        number = next(self._tables)
        rows = (row for part in table for row in ([part] if part.tag == "table-row" else part.findall("table-row")))
        for index, row in enumerate(rows):
            column = 0
            for cell in row:
                ground = self._inherit("table-cell", get_attribute(cell, "style-name")).get("background-color")
                yield from self.read_blocks(
                    cell, _Place(place.depth, Cell(number, index, column), name_highlight(ground))
                )
                column += int(get_attribute(cell, "number-columns-repeated") or 1)

    def _read_list(self, element: Element, place: _Place) -> Iterator[Paragraph]:
        style, counts = get_attribute(element, "style-name") or place.list_style, place.counts
        if not place.lists:
            earlier = get_attribute(element, "continue-list")
            goes_on = earlier or get_attribute(element, "continue-numbering") == "true"
            counts = self._counts.get(("id", earlier) if earlier else ("style", style), {}) if goes_on else {}
            self._counts["id", get_attribute(element, "id")] = self._counts["style", style] = counts
        place = place._replace(list_style=style, lists=place.lists + 1, counts=counts)
        for item in element:
            is_counted = item.tag == "list-item" and len(item) and item[0].tag in ("p", "h")
            label = self._advance(place, get_attribute(item, "start-value")) if is_counted else ""
            for paragraph in self.read_blocks(item, place):
                yield paragraph._replace(label=label) if label else paragraph
                label = ""

    def _advance(self, place: _Place, restart: str | None) -> str:
        """Count one more item of the list at `place`, and give its label."""

        def get(depth: int, name: str, default: str = "") -> str:
            return get_attribute(self._levels.get((place.list_style, depth)), name) or default

        def get_count(depth: int) -> int:
            return place.counts.get(depth, int(get(depth, "start-value", "1")))

        depth = place.lists
        place.counts[depth] = int(restart) if restart else get_count(depth) + (depth in place.counts)
        for deeper in [at for at in place.counts if at > depth]:
            del place.counts[deeper]
        if bullet := get(depth, "bullet-char"):
            return read_bullet(
                bullet, get_attribute(self._levels[place.list_style, depth].find("text-properties"), "font-name")
            )
        shown = range(max(1, depth + 1 - min(int(get(depth, "display-levels", "1")), MAX_LEVELS)), depth + 1)
        numbers = (spell_count(get_count(at), get(at, "num-format").partition(",")[0]) for at in shown)
        return (get(depth, "num-prefix")[:50] + ".".join(numbers) + get(depth, "num-suffix")[:50]).strip()

    def _read_paragraph(self, element: Element, place: _Place) -> Iterator[Paragraph]:
        properties = self._inherit("paragraph", get_attribute(element, "style-name"))
        boxes: list[Element] = []
        spans = list(self._read_spans(element, properties, place, boxes))
        indent = sum(_measure(properties.get(name, "")) for name in ("margin-left", "text-indent"))
        if properties.get("line-height") != "0%":
            yield Paragraph(spans, "", max(place.lists - 1, 0), indent, place.cell, element.tag == "h")
        for box in boxes:
            yield from self.read_blocks(box, _Place(place.depth, place.cell))

    def _read_spans(
        self, parent: Element, properties: Properties, place: _Place, boxes: list[Element]
    ) -> Iterator[Span]:
        """The spans in `parent`. Its text boxes are added to `boxes`."""
        check_depth(place.depth)
        style = _read_style(properties, place.ground)

        def write(text: str) -> Span:
            shown = "" if properties.get("display") == "none" else read_symbols(text, properties.get("font-name"))
            return style_text(shown, style, struck=properties.get("text-line-through-style", "none") != "none")

        yield write(SPACES.sub(" ", parent.text or ""))
        for child in parent:
            if child.tag == "s":
                yield write(" " * min(int(get_attribute(child, "c") or 1), MAX_SPACES))
            elif child.tag in SIGNS:
                yield write(SIGNS[child.tag])
            elif child.tag in SHAPES and _is_picture(child):
                yield Span(FIGURE)
            elif child.tag in SHAPES:
                boxes.append(child)
            elif child.tag not in LEFT_OUT:
                own = self._inherit("text", get_attribute(child, "style-name"))
                yield from self._read_spans(child, properties | own, place._replace(depth=place.depth + 1), boxes)
            yield write(SPACES.sub(" ", child.tail or ""))


def _is_picture(shape: Element) -> bool:
    """Whether a shape is more than a box of text. A formula is an embedded object, and counts as a picture."""
    has_text = any("".join(paragraph.itertext()).strip() for paragraph in shape.iter("p"))
    return not has_text or shape.tag == "g" or shape.find("image") is not None or shape.find("object") is not None


def _read_style(properties: Properties, ground: str | None) -> Span:
    weight, position = properties.get("font-weight", ""), properties.get("text-position", "0").partition(" ")[0]
    # Text that is raised or lowered by only a few percent of its height still stands on the line.
    is_level = bool(re.fullmatch(r"-?1?\d(\.\d+)?%?", position))
    return Span(
        "",
        weight in ("bold", "600", "700", "800", "900"),
        properties.get("font-style") in ("italic", "oblique"),
        properties.get("text-underline-style", "none") != "none",
        name_colour(properties.get("color")),
        name_highlight(properties.get("background-color")) or ground,
        None if is_level else "subscript" if position.startswith(("sub", "-")) else "superscript",
    )


def _measure(length: str) -> float:
    """A length such as "1.25cm", in points."""
    return float(length[:-2]) * POINTS[length[-2:]] if length[-2:] in POINTS else 0
