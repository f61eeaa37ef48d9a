"""Show stored text on a page: draw its LaTeX, and keep its formulas whole and in their own direction.

Stored text has no direction marks, so they are added here, as markup. A page that shows such text also needs `STYLE`.
"""

import re
from base64 import b64encode
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from markupsafe import Markup, escape

from pipeline.html.maths import Formula, find_formulas, group_symbols
from schemas.profile import Profile

STYLE = Path(__file__).with_name("text.css")
# STIX Two Math, as WOFF2, for the family "Project Maths". Android has no font that can stretch a matrix's brackets.
MATHS_FONT = Path(__file__).with_name("fonts") / "stix-two-math.woff2"

# The right-to-left blocks, without their digits and number signs: numbers run left to right in every script.
RTL_LETTERS = r"\u0590-\u060b\u0620-\u065f\u066e-\u06ef\u06fa-\u08ff\ufb1d-\ufdff\ufe70-\ufefe"
RTL = RTL_LETTERS + r"\u060c-\u061f\u200c-\u200f"
BRACKETS = r"()\[\]{}"
# These belong to a run only inside it. In "رفتار = 5 m/s" the equals sign belongs to the sentence.
JOINERS = r""" \t\u00a0.,:;?!"'_/*=+<>×÷≤≥≠≈→←«»“”‘’…\-""" + "\N{EN DASH}\N{EM DASH}\N{MINUS SIGN}"
SIGN = r"[+\-" + "\N{EN DASH}\N{MINUS SIGN}]"
BLANK = "(?:_{2,8}|[?\N{ARABIC QUESTION MARK}])"
DEEPEST_BRACKETS = 6
MASK = "\N{FULLWIDTH DIGIT ZERO}"
# A drawn formula, or an operator between spaces, at which a narrow screen could break the line.
NEEDS_ONE_LINE = re.compile(rf"{MASK}|\S (?:[*/=<>×÷·≤≥≠≈→^]|{SIGN}) \S")


def _make_run_pattern() -> str:
    """A line with no right-to-left letter, or a stretch of a line that reads from left to right."""
    inside = rf"[^{RTL_LETTERS}{BRACKETS}\n]"
    group = rf"[(\[{{]{inside}*[)\]}}]"
    for _ in range(DEEPEST_BRACKETS - 1):
        group = rf"[(\[{{](?:{inside}|{group})*[)\]}}]"
    atom = rf"(?:[^{RTL}{BRACKETS}{JOINERS}\n]|{group}|</?[A-Za-z][^{RTL}<>\n]*>)"
    # A hyphen that touches a word is no minus sign: "کووڈ-19".
    lead = rf"(?:(?<![{RTL_LETTERS}]){SIGN}?\.?|_{{2,8}} ?(?:[=×÷]|{SIGN}) ?)?"
    prime = r"(?<=(?<![A-Za-z'])[A-Za-z)])'"
    tail = rf"(?:{prime}|(?<=[0-9n)])!|{SIGN}{{1,2}}(?![{RTL_LETTERS}]))?(?: ?(?:[=×÷]|{SIGN}) ?{BLANK}| ?=$)?"
    return rf"^[^{RTL_LETTERS}\n]+$|{lead}{atom}(?:[{JOINERS}]*{atom})*{tail}"


# It means the same in JavaScript, with the flags "gm", so pages that draw text themselves use it too.
LEFT_TO_RIGHT_RUN = _make_run_pattern()


def isolate(text: str, profile: Profile) -> Markup:
    """Escaped HTML for an element whose `dir` is the profile's. Each formula or left-to-right run is one `bdi`."""
    formulas = find_formulas(text)
    html, done = [], 0
    for start, end in _find_runs(_mask(text, formulas), profile):
        html.append(f'{_escape(text[done:start])}<bdi dir="ltr">{_draw(text, start, end, formulas)}</bdi>')
        done = end
    return Markup("".join(html) + _escape(text[done:]))


def _mask(text: str, formulas: list[Formula]) -> str:
    """A formula counts as one number, so that Urdu words inside it do not split its run."""
    for formula in formulas:
        text = text[: formula.start] + MASK * (formula.end - formula.start) + text[formula.end :]
    return text


def _find_runs(masked: str, profile: Profile) -> Iterator[tuple[int, int]]:
    if profile.direction == "rtl":
        return (run.span() for run in re.finditer(LEFT_TO_RIGHT_RUN, masked, re.MULTILINE))
    return (span for span in group_symbols(masked) if NEEDS_ONE_LINE.search(masked, *span))


def _draw(text: str, start: int, end: int, formulas: list[Formula]) -> str:
    html = ""
    for formula in formulas:
        if start <= formula.start < end:
            html += _escape(text[start : formula.start]) + formula.mathml
            start = formula.end
    return html + _escape(text[start:end])


def _escape(text: str) -> str:
    return str(escape(text)).replace("\n", "<br>")


def shorten(text: str, most: int) -> str:
    """Cut a long text after `most` characters, or after the formula that stands there."""
    if len(text) > most:
        most = max([most, *(formula.end for formula in find_formulas(text) if formula.start < most)])
    return text if len(text) <= most else text[:most] + "…"


def embed_style(*, has_maths: bool) -> Markup:
    """`STYLE` for a page that is one file. The maths font is 0.5 MB, so only a page with maths carries it."""
    style = STYLE.read_text(encoding="utf-8")
    if has_maths:
        font = b64encode(MATHS_FONT.read_bytes()).decode()
        style += f'@font-face {{ font-family: "Project Maths"; src: url(data:font/woff2;base64,{font}); }}\n'
    return Markup(style)


def load_font(profile: Profile) -> bytes | None:
    """Noto Nastaliq Urdu, as OpenType, for a profile that asks for it. Few computers have a Nastaliq font."""
    return _load_nastaliq() if profile.text.nastaliq else None


@cache
def _load_nastaliq() -> bytes:
    import pymupdf

    return bytes(pymupdf.Font(script=pymupdf.mupdf.UCDN_SCRIPT_ARABIC, language="ur").buffer)
