"""Read a Word document's lines as its reader sees them, with tracked changes accepted."""

import re
from collections.abc import Iterator
from itertools import count
from pathlib import Path
from string import ascii_letters
from xml.etree.ElementTree import Element

from normalization.scripts import join_runs
from pipeline.documents.formats.office import get_attribute, open_package
from pipeline.sources.bank.equations import write_equation
from pipeline.sources.bank.lines import LOST, PICTURE, Line
from pipeline.sources.bank.numbering import Numbering

SIGNS = {"tab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-", "ruby": LOST}
SIGNS |= dict.fromkeys(("drawing", "pict", "object", "AlternateContent"), PICTURE)
# Fields that Word draws each time, and whose text it does not store.
EQUATION_FIELD = re.compile(r"\s*(?:EQ|SYMBOL)\b", re.IGNORECASE)
REMOVED = ("del", "moveFrom", "pPr", "sdtPr")
# In the Symbol font, the byte of "a" shows an alpha.
SYMBOL = dict(zip(map(ord, ascii_letters), "αβχδεφγηιϕκλμνοπθρστυϖωξψζΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ", strict=True))
SYMBOL |= dict(
    zip(b"\xa2\xa3\xa5\xab\xac\xad\xae\xaf\xb0\xb1\xb3\xb4\xb6\xb7\xb8\xb9\xba\xbb", "′≤∞↔←↑→↓°±≥×∂•÷≠≡≈", strict=True)
)
SYMBOL |= dict(zip(b"\xc6\xc7\xc8\xcc\xce\xcf\xd0\xd6\xd7\xdb\xde\xe5\xf2^", "∅∩∪⊂∈∉∠√⋅⇔⇒∑∫⊥", strict=True))
SYMBOL |= {ord(sign): sign for sign in " !#%&()*+,-./0123456789:;<=>?[]_{|}"}
# Text that is raised or lowered by this many half-points reads as a script.
SCRIPT_OFFSET = 5
MAX_STYLE_CHAIN = 10


def read_document(path: Path) -> list[Line]:
    with open_package(path) as package:
        main = package.find_parts()["officeDocument"]
        parts = package.find_parts(main)
        reader = Reader(package.parse(parts.get("styles")), Numbering(package.parse(parts.get("numbering"))))
        return list(reader.read_blocks(package.parse(main).findall("body")[0]))


class Reader:
    def __init__(self, styles: Element, numbering: Numbering) -> None:
        self.styles = {get_attribute(style, "styleId"): style for style in styles.findall("style")}
        self.numbering, self.paragraphs = numbering, count(1)

    def read_blocks(self, parent: Element) -> Iterator[Line]:
        for block in parent:
            if block.tag == "p":
                yield from self._read_paragraph(block)
            elif block.tag == "tr":
                for place, cell in enumerate(block):
                    for index, line in enumerate(self.read_blocks(cell)):
                        is_next = index == 0 and block[place - 1].tag == "tc" and place > 0
                        yield line._replace(is_next_cell=True) if is_next else line
            elif block.tag == "altChunk":  # An embedded file of another format.
                yield Line(next(self.paragraphs), LOST)
            elif block.tag not in REMOVED:
                yield from self.read_blocks(block)

    def _read_settings(self, owner: Element, kind: str, link: str) -> dict[str, Element]:
        """A run's or a paragraph's settings, over those of its style."""
        own = owner.find(kind)
        settings = {} if own is None else {setting.tag: setting for setting in own}
        name = get_attribute(settings.get(link))
        for _ in range(MAX_STYLE_CHAIN):
            if name is None or (style := self.styles.get(name)) is None:
                break
            settings = {setting.tag: setting for setting in style.findall(f"{kind}/*")} | settings
            name = get_attribute(style.find("basedOn"))
        return settings

    def _read_paragraph(self, paragraph: Element) -> Iterator[Line]:
        number, settings = next(self.paragraphs), self._read_settings(paragraph, "pPr", "pStyle")
        text, label = join_runs(self._read_runs(paragraph)), ""
        if not text and paragraph.find("pPr/rPr/del") is not None:
            return
        if (listed := settings.get("numPr")) is not None:
            label = self.numbering.advance(
                get_attribute(listed.find("numId")), int(get_attribute(listed.find("ilvl")) or 0)
            )
        if "outlineLvl" in settings:  # A heading stands apart from the option above it.
            yield Line(number, "")
        for place, line in enumerate(text.split("\n")):
            yield Line(number, line, "" if place or not text.strip() else label)

    def _read_runs(self, parent: Element) -> Iterator[tuple[str, str | None]]:
        for child in parent:
            if child.tag == "r":
                yield self._read_run(child)
            elif child.tag == "oMath":
                yield write_equation(child), None
            elif child.tag == "fldSimple" and EQUATION_FIELD.match(get_attribute(child, "instr") or ""):
                yield LOST, None
            elif child.tag not in REMOVED:
                yield from self._read_runs(child)

    def _read_run(self, run: Element) -> tuple[str, str | None]:
        settings = self._read_settings(run, "rPr", "rStyle")

        def is_on(name: str) -> bool:
            return name in settings and get_attribute(settings[name]) not in ("0", "false", "off", "none")

        if is_on("vanish"):
            return "", None
        font, text = get_attribute(settings.get("rFonts"), "ascii"), ""
        for piece in run:
            if piece.tag == "t":
                text += (
                    "".join(_read_symbol(ord(char), font) for char in piece.text or "")
                    if font == "Symbol"
                    else piece.text or ""
                )
            elif piece.tag == "instrText" and EQUATION_FIELD.match(piece.text or ""):
                text += LOST
            elif piece.tag == "sym":
                text += _read_symbol(int(get_attribute(piece, "char") or "0", 16), get_attribute(piece, "font"))
            else:
                text += SIGNS.get(piece.tag, "")
        if text.strip() and (is_on("strike") or is_on("dstrike")):
            text += LOST
        if is_on("u") and not text.strip(" \t\N{NO-BREAK SPACE}") and len(text.expandtabs()) >= 3:
            text = " ____ "  # A blank, drawn as underlined spaces.
        offset = get_attribute(settings.get("position")) or "0"
        raised = int(offset) if offset.lstrip("-").isdecimal() and len(text) <= 4 and PICTURE not in text else 0
        script = "superscript" if raised >= SCRIPT_OFFSET else "subscript" if raised <= -SCRIPT_OFFSET else None
        return text, get_attribute(settings.get("vertAlign")) or script


def _read_symbol(code: int, font: str | None) -> str:
    if 0xFF < code < 0xD800:
        return chr(code)
    return SYMBOL.get(code & 0xFF, LOST) if font == "Symbol" else LOST
