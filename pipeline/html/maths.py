"""Find the LaTeX in a text and draw it as MathML, which browsers show without a script or a request to another host.

Sources write LaTeX with delimiters, as in "$x^{2}$", and without, as in "5 \\times 10^{-3}". What cannot be drawn is
shown as it was typed.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import groupby
from typing import TYPE_CHECKING

from normalization.formulas import LATEX, mask_notation

if TYPE_CHECKING:
    from math_core import LatexToMathML

LONGEST_FORMULA = 2000
DEEPEST_BRACES = 6

# One-letter commands are left out, because "\n" and "\w" are code.
LATEX_SIGN = re.compile(r"\\[A-Za-z]{2}|[\^_]\{")
# A letter of any script but Latin and Greek, or a vowel mark on one. Raised and lowered digits are no letters.
PROSE_LETTER = r"(?:[^\W\d_\x00-\u03ff\u2070-\u218f\U0001d400-\U0001d7ff]|[\u064b-\u065f\u0670\u0900-\u0dff])"
PROSE = rf"{PROSE_LETTER}+(?:[ \u200c]{PROSE_LETTER}+)*"
BRACES = r"\{[^{}]*\}"
for _ in range(DEEPEST_BRACES - 1):
    BRACES = rf"\{{(?:[^{{}}]|{BRACES})*\}}"
# Text between spaces. An environment or a pair of braces is never split.
TOKEN = re.compile(
    rf"(?:\\begin\{{(\w+\*?)\}}(?s:.{{0,{LONGEST_FORMULA}}}?)\\end\{{\1\}}|\\[{{}} ]|{BRACES}"
    rf"|(?!{PROSE_LETTER})[^\s$\u060c\u061b\u061f\u06d4])+"
)
WORD = re.compile(r"[^\W\d_]{2}")

# Text that LaTeX would refuse or drop: "50%" would lose the rest of its line, and "x = ____" is an error.
PLAIN_TEXT = re.compile(rf"(\\(?:text\w*|mbox){BRACES}|\\.)|(_{{2,}}|[%#]|{PROSE})")
SYMBOLS = str.maketrans({"∅": r"\emptyset ", "√": r"\sqrt ", "∛": r"\sqrt[3]", "∜": r"\sqrt[4]"})
# People who write no delimiters mean "x^10" and "x^(n+1)" to be raised whole, and "√25" to be one root.
LONG_ARGUMENT = re.compile(r"(?<=[\^_√∛∜])(?:-?\d+(?:\.\d+)?|-[A-Za-z]|\([^()]*\))")
# They also mean these braces to be seen, as in "{\pm i}", and this space, as in "2 3^{2}".
SET_OR_SPACE = re.compile(
    rf"(\\[A-Za-z]+(?:\[\w*\])? *(?:{BRACES} ?)*|\\.|[\^_√∛∜]{BRACES})|([{{}}])|(?<=[\w}}]) (?=\w)"
)


@dataclass(frozen=True)
class Formula:
    """A part of a text, and the MathML that draws it."""

    start: int
    end: int
    mathml: str


def find_formulas(text: str) -> list[Formula]:
    """The formulas that can be drawn, in their order in the text."""
    if "$" not in text and "\\" not in text and "{" not in text:
        return []
    found = sorted([*_find_delimited(text), *_find_bare(text)])
    return [Formula(start, end, mathml) for start, end, latex in found if (mathml := _convert(latex))]


def group_symbols(text: str) -> Iterator[tuple[int, int]]:
    """The start and end of each stretch of symbols, numbers and LaTeX that has no word of prose in it."""
    for _, group in groupby(_number_stretches(text), key=lambda numbered: numbered[0]):
        tokens = [token for _, token in group]
        yield tokens[0].start(), tokens[-1].end()


def _number_stretches(text: str) -> Iterator[tuple[int, re.Match[str]]]:
    number, end = 0, 0
    for token in TOKEN.finditer(text):
        if LATEX_SIGN.search(token[0]) or not WORD.search(token[0]):
            number += text[end : token.start()] != " "
            end = token.end()
            yield number, token


def _find_delimited(text: str) -> Iterator[tuple[int, int, str]]:
    for match in LATEX.finditer(text):
        start, end = match.span()
        has_one_dollar = match[0][0] == "$" and match[0][1] != "$"
        latex = match[0][1:-1] if has_one_dollar else match[0][2:-2]
        # The dollars of "A$ + B$", "$a = $b" and "5$ or 6$" are part of the question.
        touches_word = re.search(r"[A-Za-z\d_]", text[max(0, start - 1) : start] + text[end : end + 1])
        is_lopsided = latex[0].isspace() != latex[-1].isspace() and not latex.endswith("= ")
        is_doubtful = touches_word or is_lopsided or re.search(PROSE, latex)
        if not (has_one_dollar and is_doubtful) or LATEX_SIGN.search(latex) or "^" in latex:
            yield start, end, latex


def _find_bare(text: str) -> Iterator[tuple[int, int, str]]:
    # Code and delimited formulas become dollars, which no token has in it.
    masked = mask_notation(text)
    for start, end in group_symbols(masked) if LATEX_SIGN.search(masked) else ():
        latex = text[start:end].rstrip(".,:;")
        if LATEX_SIGN.search(latex) and masked[start:end] == text[start:end] and not re.search(r"\b[A-Z]:\\", latex):
            braced = LONG_ARGUMENT.sub(r"{\g<0>}", latex)
            yield start, start + len(latex), SET_OR_SPACE.sub(lambda m: m[1] or f"\\{m[2] or ' '}", braced)


def _convert(latex: str) -> str | None:
    from math_core import LatexError

    if len(latex) > LONGEST_FORMULA:
        return None
    latex = PLAIN_TEXT.sub(lambda match: match[1] or _wrap_as_text(match[2]), latex).translate(SYMBOLS)
    try:
        mathml = _make_converter().convert_with_local_state(latex, displaystyle=False)
    except LatexError:
        return None
    # The formula stays in its line, but its fractions are drawn at full size, so that a phone can show them.
    return mathml.replace("<math>", '<math displaystyle="true">', 1)


def _wrap_as_text(text: str) -> str:
    return "\\text{" + re.sub("[_%#]", r"\\\g<0>", text) + "}"


@cache
def _make_converter() -> "LatexToMathML":
    from math_core import LatexToMathML

    return LatexToMathML(fancy_error=False, allow_unreliable_rendering=True)
