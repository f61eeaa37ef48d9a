"""Show stored text on a page. Stored text has no bidi controls, so isolation is added here, as markup."""

import re
from functools import cache

from markupsafe import Markup, escape

from schemas.profile import Profile

# The right-to-left blocks, without their digits and number signs: numbers run left to right in every script.
RTL_LETTERS = r"\u0590-\u060b\u0620-\u065f\u066e-\u06ef\u06fa-\u08ff\ufb1d-\ufdff\ufe70-\ufefe"
RTL = RTL_LETTERS + r"\u060c-\u061f\u200c-\u200f"
BRACKETS = r"()\[\]{}"
# These belong to a run only inside it. In "رفتار = 5 m/s" the equals sign belongs to the sentence.
JOINERS = r""" \t\u00a0.,:;?!"'_/*=+<>×÷≤≥≠≈→←«»“”‘’…\-""" + "\N{EN DASH}\N{EM DASH}\N{MINUS SIGN}"
SIGN = r"[+\-" + "\N{EN DASH}\N{MINUS SIGN}]"
BLANK = "(?:_{2,8}|[?\N{ARABIC QUESTION MARK}])"
DEEPEST_BRACKETS = 6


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
    """Escaped HTML for an element whose `dir` is the profile's, in which maths and Latin keep their own order."""
    html = str(escape(text))
    if profile.direction == "rtl":
        parts = re.split(f"({LEFT_TO_RIGHT_RUN})", text, flags=re.MULTILINE)
        html = "".join(
            f'<bdi dir="ltr">{escape(part)}</bdi>' if n % 2 else escape(part) for n, part in enumerate(parts)
        )
    return Markup(html.replace("\n", "<br>"))


def shorten(text: str, most: int) -> str:
    return text if len(text) <= most else text[:most] + "…"


def load_font(profile: Profile) -> bytes | None:
    """Noto Nastaliq Urdu, as OpenType, for a profile that asks for it. Few computers have a Nastaliq font."""
    return _load_nastaliq() if profile.text.nastaliq else None


@cache
def _load_nastaliq() -> bytes:
    import pymupdf

    return bytes(pymupdf.Font(script=pymupdf.mupdf.UCDN_SCRIPT_ARABIC, language="ur").buffer)
