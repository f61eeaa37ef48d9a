"""Read a Word document (DOCX) as its reader sees it, with tracked changes accepted."""

import re
from collections.abc import Iterable, Iterator
from itertools import count
from pathlib import Path
from xml.etree.ElementTree import Element

from pipeline.documents.formats.office import get_attribute, open_package
from pipeline.documents.formats.paragraphs import Paragraph, check_depth, split_paragraphs
from pipeline.documents.formats.styles import style_text
from pipeline.documents.formats.symbols import read_symbols
from pipeline.documents.formats.word_equations import write_equation
from pipeline.documents.formats.word_lists import Lists
from pipeline.documents.formats.word_styles import Properties, Styles, is_on, read_shading, read_style
from pipeline.documents.lines import DAMAGE, FIGURE, Cell, Line, Span

SIGNS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-", "ruby": DAMAGE}
DRAWINGS = ("drawing", "pict", "object", "AlternateContent")
# What makes a drawing more than a box of text.
PICTURES = ("pic", "imagedata", "OLEObject", "chart", "relIds", "wgp", "wpc", "group")
# Fields that Word draws each time, and whose text it does not store.
EQUATION_FIELD = re.compile(r"\s*(?:EQ|SYMBOL)\b", re.IGNORECASE)
REMOVED = ("del", "moveFrom", "pPr", "sdtPr", "tcPr", "trPr", "tblPr", "Fallback")
# Lines that are less high than this, in twentieths of a point, cannot be seen.
LOWEST_LINE = 20
# A drawing this wide and this flat is a rule across the page. There are 12,700 of these units in a point.
RULE_WIDTH, RULE_HEIGHT = 250 * 12_700, 4 * 12_700


def read_word(path: Path) -> list[Line]:
    """Read the body of a DOCX file. Headers, footers, footnotes and comments are left out."""
    with open_package(path) as package:
        main = package.find_parts()["officeDocument"]
        parts = package.find_parts(main)
        reader = _WordReader(Styles(package.parse(parts.get("styles"))), Lists(package.parse(parts.get("numbering"))))
        blocks = reader.read_blocks(package.parse(main).findall("body")[0], None, None, 0)
        return split_paragraphs(_move_notes_up(blocks))


def _move_notes_up(paragraphs: Iterable[Paragraph]) -> list[Paragraph]:
    """A paragraph of only hidden text is a note on the one above it."""
    kept: list[Paragraph] = []
    for paragraph in paragraphs:
        if paragraph.spans or not paragraph.has_note:
            kept.append(paragraph)
        elif above := [at for at in range(len(kept))[-3:] if kept[at].spans]:
            kept[above[-1]] = kept[above[-1]]._replace(has_note=True)
    return kept


class _WordReader:
    def __init__(self, styles: Styles, lists: Lists) -> None:
        self._styles, self._lists, self._tables = styles, lists, count()

    def read_blocks(self, parent: Element, cell: Cell | None, ground: str | None, depth: int) -> Iterator[Paragraph]:
        """The paragraphs in `parent`. `ground` is the shading of the cell that it lies in."""
        check_depth(depth)
        for block in parent:
            if block.tag == "p":
                yield from self._read_paragraph(block, cell, ground, depth)
            elif block.tag == "tbl":
                yield from self._read_table(block, depth + 1)
            elif block.tag == "altChunk":  # An embedded file of another format.
                yield Paragraph([Span(DAMAGE)], cell=cell)
            elif block.tag not in REMOVED:
                yield from self.read_blocks(block, cell, ground, depth + 1)

    def _read_table(self, table: Element, depth: int) -> Iterator[Paragraph]:
        number = next(self._tables)
        for index, row in enumerate(_find_outermost(table, "tr")):
            column = int(get_attribute(row.find("trPr/gridBefore")) or 0)
            for cell in _find_outermost(row, "tc"):
                yield from self.read_blocks(
                    cell, Cell(number, index, column), read_shading(cell.find("tcPr/shd")), depth
                )
                column += int(get_attribute(cell.find("tcPr/gridSpan")) or 1)

    def _read_paragraph(
        self, element: Element, cell: Cell | None, ground: str | None, depth: int
    ) -> Iterator[Paragraph]:
        properties, inherited = self._styles.describe_paragraph(element)
        boxes: list[Element] = []
        spans = list(self._read_runs(element, inherited, read_shading(properties.get("shd")) or ground, boxes))
        look, has_note = self._styles.describe_look(element, inherited)
        if not spans and (element.find("pPr/rPr/del") is not None or element.find("pPr/rPr/vanish") is not None):
            if has_note:
                yield Paragraph([], has_note=True)
            return
        level = int(get_attribute(properties.get("ilvl")) or 0)
        label, list_indent = self._lists.advance(get_attribute(properties.get("numId")), level)
        is_heading = get_attribute(properties.get("outlineLvl")) not in (None, "9")
        if not _is_squashed(properties):
            indent = _measure_indent(properties.get("ind", list_indent))
            yield Paragraph(spans, label, level, indent, cell, is_heading, look, has_note)
        for box in boxes:
            yield from self.read_blocks(box, cell, None, depth + 1)

    def _read_runs(
        self, parent: Element, inherited: Properties, ground: str | None, boxes: list[Element]
    ) -> Iterator[Span]:
        """The spans in `parent`. Its text boxes are added to `boxes`."""
        for child in parent:
            if child.tag == "r":
                properties = self._styles.describe_run(child, inherited)
                if not is_on(properties, "vanish") and (text := _read_text(child, properties, boxes)):
                    style = Span("") if text == FIGURE else read_style(properties, text, ground)
                    yield style_text(text, style, struck=is_on(properties, "strike") or is_on(properties, "dstrike"))
            elif child.tag == "oMath":
                # Word keeps an equation's colour and highlight on each of its runs.
                first = next(child.iter("r"), child)
                own = {setting.tag: setting for setting in first.findall("rPr/*")}
                is_bold = (get_attribute(own.get("sty")) or "").startswith("b")
                style = read_style(inherited | own, "", ground)._replace(bold=is_bold, italic=False, script=None)
                yield style_text(write_equation(child), style)
            elif child.tag == "fldSimple" and EQUATION_FIELD.match(get_attribute(child, "instr") or ""):
                yield Span(DAMAGE)
            elif child.tag == "hyperlink":
                yield from map(_drop_link_style, self._read_runs(child, inherited, ground, boxes))
            elif child.tag not in REMOVED:
                yield from self._read_runs(child, inherited, ground, boxes)


def _drop_link_style(span: Span) -> Span:
    """Text pasted from the web keeps its links, whose blue and underline mark no key."""
    is_blue = re.fullmatch("[0-9a-f]{6}", colour := span.colour or "") and colour[4:] > max(colour[:2], colour[2:4])
    return span._replace(underline=False, colour=None) if is_blue else span


def _find_outermost(parent: Element, tag: str) -> Iterator[Element]:
    for child in parent:
        if child.tag == tag:
            yield child
        elif child.tag not in REMOVED:
            yield from _find_outermost(child, tag)


def _read_text(run: Element, properties: Properties, boxes: list[Element]) -> str:
    text = ""
    for piece in run:
        if piece.tag == "t":
            text += read_symbols(
                (piece.text or "").replace("\n", " "), get_attribute(properties.get("rFonts"), "ascii")
            )
        elif piece.tag == "sym":
            code = int(get_attribute(piece, "char") or "0", 16)
            text += read_symbols(
                chr(code if 0xFF < code < 0xD800 else 0xF000 | code & 0xFF), get_attribute(piece, "font")
            )
        elif piece.tag in DRAWINGS:
            text += _read_drawing(piece, boxes)
        elif piece.tag == "instrText" and EQUATION_FIELD.match(piece.text or ""):
            text += DAMAGE
        elif piece.tag == "fldChar" and (box := piece.find("ffData/checkBox")) is not None:
            states = {state.tag: state for state in box}
            text += "☒" if is_on(states, "checked" if "checked" in states else "default") else "☐"
        else:
            text += SIGNS.get(piece.tag, "")
    return text


def _read_drawing(drawing: Element, boxes: list[Element]) -> str:
    """FIGURE, unless the drawing is only a rule across the page or a box of text."""
    if (emoji := drawing.find("Choice/symEx")) is not None:
        return chr(int(get_attribute(emoji, "char") or "FFFD", 16))
    size = drawing.find(".//extent")
    if size is not None and int(size.get("cx", 0)) > RULE_WIDTH and int(size.get("cy", 0)) < RULE_HEIGHT:
        return ""
    if any(get_attribute(shape, "hr") == "t" for shape in drawing.findall("rect")):
        return ""
    texts = [box for box in _find_outermost(drawing, "txbxContent") if box.find(".//t") is not None]
    if texts and not any(part.tag in PICTURES for part in drawing.iter()):
        boxes += texts
        return ""
    # The short texts in a picture are its labels. A longer one may be a question.
    boxes += [box for box in texts if len(box) > 2]
    return FIGURE


def _is_squashed(properties: Properties) -> bool:
    """Whether the paragraph has no height, as with the hidden parts of a web page that was pasted in."""
    spacing = properties.get("spacing")
    height = get_attribute(spacing, "line") or ""
    return height.isdecimal() and int(height) < LOWEST_LINE and get_attribute(spacing, "lineRule") != "atLeast"


def _measure_indent(indent: Element | None) -> float:
    """Where the first line begins, in points."""

    def measure(name: str) -> int:
        value = get_attribute(indent, name) or ""
        return int(value) if value.removeprefix("-").isdecimal() else 0

    return (
        0 if indent is None else (measure("left") + measure("start") + measure("firstLine") - measure("hanging")) / 20
    )
