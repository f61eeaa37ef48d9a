"""Read Rich Text Format (RTF), with tracked changes accepted.

The libraries for RTF give plain text, in which a bold key and an exponent are lost, so this reads the control words.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from pipeline.documents.formats.paragraphs import Paragraph, check_depth, split_paragraphs
from pipeline.documents.formats.rtf_tables import RtfTables
from pipeline.documents.formats.styles import name_colour, name_highlight, style_text
from pipeline.documents.formats.symbols import read_bullet, read_symbols
from pipeline.documents.lines import DAMAGE, FIGURE, Cell, Line, Span
from schemas.errors import FileError

# A control word and its number; text, in which a byte may be written as \'e0; a control sign; or a brace.
TOKEN = re.compile(
    rb"\\([a-zA-Z]{1,32})(-?\d{1,10})? ?|((?:[^\\{}]++|\\'[0-9a-fA-F]{2}|\\[\\{}])++)|\\(.)|([{}])", re.S
)
ESCAPE = re.compile(rb"\\'(..)|\\(.)|[\r\n]")
SIGNS = {"tab": "\t", "line": "\n", "emdash": "—", "endash": "–", "bullet": "•", "lquote": "‘", "rquote": "’"}
SIGNS |= {"ldblquote": "“", "rdblquote": "”", "~": "\N{NO-BREAK SPACE}", "_": "-"}
SIGNS |= dict.fromkeys(("emspace", "enspace", "qmspace"), " ")
# Groups that are no part of the text, and what stands in their place. So are the unknown ones that open with \*.
SKIPPED = dict.fromkeys(("stylesheet", "info", "footnote", "nonshppict", "nonesttables", "pn", "xe", "tc"), "")
SKIPPED |= {f"{part}{side}": "" for part in ("header", "footer") for side in ("", "l", "r", "f")}
SKIPPED |= dict.fromkeys(("pict", "shppict", "object", "do"), FIGURE) | {"mmath": DAMAGE}
# Groups whose text is kept apart from the paragraph's.
TARGETS = {"fonttbl": "fonts", "colortbl": "colours", "listtext": "label", "pntext": "label", "fldinst": "field"}
TARGETS |= {"shpinst": "shape", "shprslt": "shape", "shptxt": "text"}
SWITCHES = {"b": "bold", "i": "italic"} | {
    f"ul{kind}": "underline" for kind in ("", "d", "db", "w", "th", "wave", "dash")
}
SCRIPTS = {"super": "superscript", "sub": "subscript", "up": "superscript", "dn": "subscript", "nosupersub": None}
PARAGRAPH_WORDS = ("li", "fi", "ilvl", "intbl", "outlinelevel", "cbpat")
EQUATION_FIELD = re.compile(r"\s*EQ\b", re.IGNORECASE)
# Text that is raised or lowered by this many half-points reads as an exponent or an index.
SCRIPT_OFFSET = 5


def read_rtf(path: Path) -> list[Line]:
    """Read the body of an RTF file. Headers, footers, footnotes and comments are left out."""
    data = path.read_bytes()
    if b"{\\rtf" not in data[:20]:
        raise FileError("it is no RTF file; open it and save it as DOCX.")
    return split_paragraphs(_RtfReader().read(data))


@dataclass(slots=True)
class _Group:
    """What holds until the closing brace."""

    paragraph: dict[str, int]
    style: Span = Span("")  # noqa: RUF009
    font: int | None = None
    # Where its text goes: a value of TARGETS, or nowhere if it is None.
    target: str | None = "text"
    hidden: bool = False
    struck: bool = False
    # How many bytes follow a Unicode character, for the programs that cannot read it.
    fallback: int = 1


class _RtfReader:
    def __init__(self) -> None:
        self._group, self._tables = _Group({}), RtfTables()
        self._spans: list[Span] = []
        self._label, self._to_skip = "", 0
        # The next cell of a table.
        self._cell = Cell(0, 0, 0)

    def read(self, data: bytes) -> Iterator[Paragraph]:
        """The document's paragraphs."""
        outer: list[_Group] = []
        at, optional = data.index(b"{"), False
        while token := TOKEN.match(data, at):
            at, (word, number, text, sign, brace) = token.end(), token.groups()
            if brace == b"{":
                outer.append(self._group)
                check_depth(len(outer))
                self._group = replace(self._group)
            elif brace:
                self._group, self._to_skip = outer.pop(), 0
                if not outer:
                    yield self._end_paragraph("par")
                    return
            elif word == b"bin":
                at += max(int(number or 0), 0)
            elif self._group.target is None:
                pass
            elif text:
                self._take_bytes(ESCAPE.sub(lambda m: bytes.fromhex(m[1].decode()) if m[1] else m[2] or b"", text))
            elif (name := (word or sign).decode("latin-1")) in ("par", "cell", "nestcell", "sect", "\n", "\r"):
                if self._group.target == "text":
                    yield self._end_paragraph(name)
            elif name != "*":
                self._obey(name, int(number) if number else None, optional=optional)
            optional = sign == b"*" or (optional and bool(text) and not text.strip())
        raise FileError("it is cut short; open it and save it again.")

    def _obey(self, word: str, number: int | None, *, optional: bool) -> None:
        group, is_on = self._group, number != 0
        if word in TARGETS:
            group.target = TARGETS[word]
        elif word in SKIPPED or (optional and word != "nesttableprops"):
            if shown := SKIPPED.get(word):
                self._write(shown)
            group.target = None
        elif group.target in ("fonts", "colours") or word in ("ansicpg", "deff"):
            self._tables.obey(word, number or 0)
        elif word in SIGNS:
            self._write(SIGNS[word])
        elif word == "u":
            self._write(read_symbols(chr((number or 0) % 0x10000), self._tables.name_font(group.font)))
            self._to_skip = group.fallback
        elif word == "uc":
            group.fallback = max(number or 0, 0)
        elif word == "f":
            group.font = number
        elif word == "plain":
            group.style, group.font, group.hidden, group.struck = Span(""), None, False, False
        elif word in ("v", "deleted"):
            group.hidden = is_on
        elif word in ("strike", "striked"):
            group.struck = is_on
        elif word == "pard" or word in PARAGRAPH_WORDS:
            group.paragraph = {} if word == "pard" else group.paragraph | {word: number or 0}
        elif word == "row":
            self._cell = Cell(self._cell.table, self._cell.row + 1, 0)
        elif word == "shp":
            self._write(FIGURE)
        else:
            group.style = self._restyle(group.style, word, number)

    def _restyle(self, style: Span, word: str, number: int | None) -> Span:
        if word in SWITCHES or word == "ulnone":
            return style._replace(**{SWITCHES.get(word, "underline"): number != 0 and word != "ulnone"})  # type: ignore[arg-type]
        if word == "cf":
            return style._replace(colour=name_colour(self._tables.find_colour(number)))
        if word in ("highlight", "cb", "chcbpat"):
            return style._replace(highlight=name_highlight(self._tables.find_colour(number)))
        if word in SCRIPTS:
            is_level = number == 0 or (word in ("up", "dn") and (number or SCRIPT_OFFSET) < SCRIPT_OFFSET)
            return style._replace(script=None if is_level else SCRIPTS[word])
        return style

    def _take_bytes(self, data: bytes) -> None:
        data, self._to_skip = data[self._to_skip :], max(self._to_skip - len(data), 0)
        if self._group.target in ("fonts", "colours"):
            self._tables.take_text(data.decode("latin-1"), is_font=self._group.target == "fonts")
        elif self._group.target == "field" and EQUATION_FIELD.match(data.decode("latin-1")):
            self._spans.append(Span(DAMAGE))
        elif data:
            self._write(self._tables.decode(data, self._group.font))

    def _write(self, text: str) -> None:
        group = self._group
        if group.target == "label":
            self._label += read_bullet(text, None)
        elif group.target == "text" and not group.hidden:
            self._spans.append(style_text(text, group.style, struck=group.struck))

    def _end_paragraph(self, word: str) -> Paragraph:
        settings, cell = self._group.paragraph, None
        if word == "cell" or "intbl" in settings:
            cell = self._cell
            self._cell = cell._replace(column=cell.column + (word == "cell"))
        elif self._cell.row:
            self._cell = Cell(self._cell.table + 1, 0, 0)
        ground = name_highlight(self._tables.find_colour(settings.get("cbpat")))
        spans = [span._replace(highlight=span.highlight or ground) for span in _join_surrogates(self._spans)]
        indent = (settings.get("li", 0) + settings.get("fi", 0)) / 20
        paragraph = Paragraph(
            spans, self._label, settings.get("ilvl", 0), indent, cell, settings.get("outlinelevel", 9) < 9
        )
        self._spans, self._label = [], ""
        return paragraph


def _join_surrogates(spans: list[Span]) -> Iterator[Span]:
    """RTF writes a character such as an emoji or a mathematical italic as two halves."""
    half = ""
    for span in spans:
        if "\ud800" <= span.text[:1] <= "\udbff" and not half:
            half = span.text[0]
        else:
            text, half = (half + span.text).encode("utf-16", "surrogatepass").decode("utf-16", "replace"), ""
            yield span._replace(text=text.replace("\N{REPLACEMENT CHARACTER}", DAMAGE))
