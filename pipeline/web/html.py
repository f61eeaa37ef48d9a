"""Read a page's text as a person sees it.

HtmlLine breaks, raised and lowered text, formulas and list numbers keep their meaning. Scripts and hidden text are
left out. A picture cannot be kept, so its presence is reported.
"""

import codecs
import re
from collections.abc import Container
from contextlib import suppress
from dataclasses import dataclass
from enum import IntEnum
from itertools import accumulate

from selectolax.lexbor import LexborHTMLParser, LexborNode

from normalization.numerals import ROMAN
from normalization.scripts import mend_degrees, shift
from pipeline.web.errors import FetchError
from pipeline.web.formulas import read_formula
from schemas.candidate import Snapshot

# The parser's time grows with the square of the depth.
MAX_DEPTH = 5_000
TAG = re.compile(
    rb"<(/?)(?!(?:br|hr|img|input|meta|link|li|p|t[dhr]|d[dt]|option|path|use|source)\b)[a-z]", re.IGNORECASE
)

BLOCKS = frozenset(
    [
        "address",
        "article",
        "blockquote",
        "dd",
        "div",
        "dl",
        "dt",
        "fieldset",
        "h1",
        "h2",
        "h3",
        "h4",
        "h5",
        "h6",
        "hr",
        "li",
        "ol",
        "p",
        "pre",
        "section",
        "table",
        "tr",
        "ul",
    ]
)
UNSEEN = frozenset(["script", "style", "noscript", "template", "select", "textarea", "-comment"])
PICTURES = frozenset(["img", "svg", "canvas", "video", "audio", "object", "embed", "iframe"])
EMPHASIS = frozenset(["b", "strong", "em", "i", "u", "mark", "font", "span"])
SCRIPTS = {"sup": "superscript", "super": "superscript", "sub": "subscript"}
HIDING = re.compile(r"display:\s*none|visibility:\s*hidden")
SHIFTING = re.compile(r"vertical-align:\s*(super|sub)\b")
UNSEEN_CLASS = re.compile(r"\b(?:sr-only|visually-?hidden|screen-reader-text|MathJax(?:_\w+)?)(?!\S)")
SPACES = re.compile(r"[ \t\r\n\f]+")
# HTML text never holds a NUL, so one can stand for a space that must not collapse.
FIXED_SPACE = "\0"
# Later items of a lettered or Roman list are given plain numbers.
MOST_LETTERED = 10


def load_html(page: Snapshot) -> LexborHTMLParser:
    """Parse a page. Raises FetchError if its elements nest too deeply."""
    body = page.body
    if body.count(b"<") > MAX_DEPTH:
        depths = accumulate(
            (-1 if slash else 1 for slash in TAG.findall(body)), lambda depth, step: max(depth + step, 0)
        )
        if max(depths, default=0) > MAX_DEPTH:
            raise FetchError(f"its elements nest more than {MAX_DEPTH:,} deep")
    # As in a browser: a byte order mark, then the header, then the page's own word.
    if page.encoding and not body.startswith((codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        with suppress(LookupError):
            return LexborHTMLParser(body.decode(page.encoding, "replace"))
    return LexborHTMLParser(body, encoding=True)


def read_text(node: LexborNode) -> str:
    """An element's text as a person sees it."""
    return Text(node).joined


class Mark(IntEnum):
    """How strongly the page marks a piece of text."""

    NONE = 0
    # Bold or the like, which may only stress a word.
    EMPHASIS = 1
    FLAG = 2


@dataclass(slots=True)
class HtmlLine:
    """One line of an element's text, with the part of it that is marked."""

    paragraph: int
    text: str = ""
    emphasised: str = ""
    flagged: bool = False


class Text:
    """The lines of one element. `skip` and `marks` hold the `mem_id` of elements to leave out and to watch for."""

    def __init__(
        self,
        node: LexborNode,
        skip: Container[int] = (),
        marks: Container[int] = (),
        *,
        underline: bool = False,
        hidden: bool = False,
        buttons: bool = False,
    ) -> None:
        self._skip, self._marks, self._underline, self._hidden = skip, marks, underline, hidden
        self._unseen = UNSEEN if buttons else UNSEEN | {"button"}
        self._lines = [HtmlLine(0)]
        self.flagged = False
        self.has_picture = False
        self._walk(node, Mark.NONE, node.tag == "pre")
        for line in self._lines:
            line.text = mend_degrees(SPACES.sub(" ", line.text).strip().replace(FIXED_SPACE, " "))
        self.lines = [line for line in self._lines if line.text]

    @property
    def joined(self) -> str:
        """All the lines as one text."""
        return "\n".join(line.text for line in self.lines)

    def _walk(self, parent: LexborNode, mark: Mark, fixed: bool) -> None:
        count = 0
        for node in parent.iter(include_text=True):
            tag = node.tag or ""
            if tag == "-text":
                self._add_text(node.text_content or "", mark, fixed)
            elif tag == "br":
                self._break(0)
            elif node.is_element_node:
                count += tag in ("li", "td", "th")
                self._visit(node, tag, mark, fixed, count)

    def _visit(self, node: LexborNode, tag: str, mark: Mark, fixed: bool, count: int) -> None:
        attributes = node.attributes
        style, classes = attributes.get("style") or "", attributes.get("class") or ""
        marking = node.mem_id in self._marks
        hiding = not self._hidden and ("hidden" in attributes or HIDING.search(style))
        unseen = hiding or node.mem_id in self._skip or UNSEEN_CLASS.search(classes)
        if marking and tag in EMPHASIS and not classes:
            mark = max(mark, Mark.EMPHASIS)
        elif marking:
            mark = Mark.FLAG
            self.flagged = True
            if unseen or not node.text(strip=True):
                self._lines[-1].flagged = True
                return
        if unseen:
            return
        if (formula := read_formula(node)) is not None:
            self._add_text(formula, mark, False)
        elif tag in PICTURES or tag in ("math", "mjx-container"):
            self.has_picture = True
        elif tag in BLOCKS:
            self._break(1)
            if tag == "li" and (parent := node.parent) and parent.tag == "ol":
                self._add_text(f"{_number_item(parent, count)}. ", Mark.NONE, False)
            self._walk(node, mark, fixed or tag == "pre")
            self._break(1)
        elif tag not in self._unseen:
            if tag in ("td", "th") and count > 1:
                self._add_text(" | ", Mark.NONE, False)
            line, start = self._lines[-1], len(self._lines[-1].text)
            self._walk(node, mark, fixed)
            inner, shifted = line.text[start:], SHIFTING.search(style)
            if script := SCRIPTS.get(shifted[1] if shifted else tag):
                line.text = line.text[:start] + shift(inner, script)
            elif self._underline and (tag == "u" or "underline" in style) and any(map(str.isalnum, inner)):
                # Questions ask about "the underlined word".
                line.text = line.text[:start] + inner.replace(inner.strip(), f"<u>{inner.strip()}</u>", 1)
            elif self._underline and tag == "u" and inner and not inner.strip():
                line.text = line.text[:start] + " ____ "

    def _add_text(self, text: str, mark: Mark, fixed: bool) -> None:
        if fixed:
            *ended, text = text.expandtabs(4).replace(" ", FIXED_SPACE).split("\n")
            for part in ended:
                self._add_text(part, mark, False)
                self._break(0)
        line = self._lines[-1]
        line.text += text
        if mark is Mark.EMPHASIS:
            line.emphasised += text
        elif mark is Mark.FLAG and text.strip():
            line.flagged = True

    def _break(self, paragraphs: int) -> None:
        self._lines.append(HtmlLine(self._lines[-1].paragraph + paragraphs))


def _number_item(parent: LexborNode, count: int) -> str:
    """The number that a browser draws before a list item, which options such as "Only 1 and 3" refer to."""
    kind, start = parent.attributes.get("type") or "1", parent.attributes.get("start") or ""
    count += int(start[:9]) - 1 if start.isdecimal() else 0
    if kind not in ("a", "A", "i", "I") or not 0 < count <= MOST_LETTERED:
        return str(count)
    label = ROMAN[count - 1] if kind in "iI" else chr(ord("a") + count - 1)
    return label.upper() if kind.isupper() else label
