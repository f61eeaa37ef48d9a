"""Read the text of a question as Moodle shows it. Both GIFT and Moodle XML may hold HTML."""

import html
import re

from selectolax.lexbor import LexborHTMLParser

from pipeline.sources.bank.lines import PICTURE
from pipeline.web.html import BLOCKS, MAX_DEPTH, PICTURES, Text

_INLINE = "a b i u s em strong span font sub sup br code tt small big mark td th tbody thead center style script"
_NAMES = "|".join(sorted({*BLOCKS, *PICTURES, *_INLINE.split()}))
# Word leaves tags such as <o:p> behind.
_TAG = rf"/?(?:{_NAMES}|\w+:\w+|col|colgroup|caption|source|track)(?:\s[^<>]{{0,2000000}}+)?/?>|!--"
# Any other "<" is the question's own, as in "List<String>" or "a<b".
_NO_TAG = re.compile(rf"<(?!{_TAG})", re.IGNORECASE)
# Text in Moodle's default format is HTML only if it uses some. An option "<br>" is about the tag.
_USES_HTML = re.compile(
    rf"[^<>\s]\s?</(?:{_NAMES})>|\S\s?<br\s?/?>\s?(?-i:[^\sa-zа-я?])|\S<br\s?/?>|<img\s[^<>]{{0,200}}src|&(?:[a-z]{{2,6}}|#\d+);",
    re.IGNORECASE,
)


def read_markup(text: str, kind: str) -> str:
    """`kind` is "html", "plain", "markdown", or Moodle's default format, in which both tags and line breaks count.

    A picture is given as PICTURE.
    """
    if kind.startswith("plain") or not (kind == "html" or _USES_HTML.search(text)):
        return text.strip() + PICTURE * (kind == "markdown" and "![" in text and "](" in text)
    if text.count("<") > MAX_DEPTH:
        raise RecursionError
    # Formulas in MathML have tags of their own.
    marked_up = text if "<math" in text else _NO_TAG.sub(html.escape("<"), text)
    body = LexborHTMLParser("<body>" + (marked_up if kind == "html" else marked_up.replace("\n", "<br>"))).body
    assert body is not None
    read = Text(body)
    return read.joined + PICTURE * read.has_picture


def mark_keys(weights: list[float]) -> list[int]:
    """The right options, given the percentage that each earns. Beside a full answer, a partial one is not right."""
    is_full = max(weights, default=0) >= 100
    return [place for place, weight in enumerate(weights) if (weight >= 100 if is_full else weight > 0)]


def name_category(path: str) -> str:
    """A category's path without Moodle's own first steps: "$course$/top/Biology" gives "Biology"."""
    return re.sub(r"^(?:\$\w+\$(?:/|$))?(?:top(?:/|$))?", "", path.strip())
