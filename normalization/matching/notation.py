"""Cut a text into tokens, so that the ways of writing one formula give the same ones.

`x² ≤ ½`, `$x^2 \\leq \\frac{1}{2}$` and `x^2 <= 1/2` agree. `10⁶` and `106` do not.
"""

import re
import unicodedata
from contextlib import suppress

from normalization.matching.scripts import LATIN, WORD_MARKS

COMMANDS = {
    **{"le": "≤", "leq": "≤", "ge": "≥", "geq": "≥", "ne": "≠", "neq": "≠", "lt": "<", "gt": ">"},
    **{"times": "×", "cdot": "×", "div": "/", "pm": "±", "mp": "∓", "sqrt": "√", "infty": "∞", "circ": "°"},
    **{"cup": "∪", "cap": "∩", "in": "∈", "notin": "∉", "subset": "⊂", "subseteq": "⊆", "emptyset": "∅"},
    **{"sim": "~", "cong": "≅", "approx": "≈", "equiv": "≡", "propto": "∝", "perp": "⊥", "parallel": "∥"},
    **{"wedge": "∧", "land": "∧", "vee": "∨", "lor": "∨", "neg": "¬", "sum": "Σ", "mid": "|", "int": "∫"},
    **{"to": "→", "rightarrow": "→", "leftrightarrow": "↔", "angle": "∠", "triangle": "Δ", "lambda": "λ"},
    **dict.fromkeys(("left", "right", "text", "mathrm", "mathbf", "quad", "dots", "ldots", "cdots"), " "),
}
SIGNS = {
    **dict.fromkeys("\N{MINUS SIGN}\N{EN DASH}\N{HYPHEN}\N{NON-BREAKING HYPHEN}", "-"),
    **dict.fromkeys("*\N{MIDDLE DOT}\N{DOT OPERATOR}\N{BULLET OPERATOR}", "×"),
    **dict.fromkeys("÷\N{FRACTION SLASH}\N{DIVISION SLASH}", "/"),
    **{"<=": "≤", ">=": "≥", "!=": "≠", "+-": "±", "->": "→", "⩽": "≤", "⩾": "≥"},
    **{"\N{TILDE OPERATOR}": "~", "\N{INCREMENT}": "Δ", "\N{N-ARY SUMMATION}": "Σ"},
    **{"\N{ARABIC PERCENT SIGN}": "%", "\N{ARABIC DECIMAL SEPARATOR}": ".", "\N{PRIME}": "'"},
}
SIGN = re.compile("|".join(map(re.escape, SIGNS)))
RAISED = re.compile("[⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻ⁿ]+")
FRACTION = re.compile(r"\\[dt]?frac\s*(\{[^{}]*\})\s*(\{[^{}]*\})")
ARGUMENT = re.compile(r"(?<=[\^_√/}])\{([^{}]*)\}|\{([^{}]*)\}(?=/)")
# Three digits after a comma are thousands, unless a zero leads.
THOUSANDS = re.compile(r"(?<![\d.,])[1-9]\d{0,2}(?:,\d{2,3})*,\d{3}(?![\d,])")
# A mark that a question shows off in brackets or quotes is its subject.
SHOWN_MARK = re.compile(r"""[("“«']\s*([.,:;!?\u060c-\u061f\u064b-\u065f\u0670\u06d4])\s*[)"”»']""")
# Notation that may reach across a space. Any other text can be read a word at a time.
SPANNING = re.compile(rf"[\\{{]|\d \d{{3}}|{SHOWN_MARK.pattern}")
# A letter of any other script, or one of its marks.
NATIVE = rf"(?:[^\W\d_{LATIN}]|[{WORD_MARKS}])"
TOKEN = re.compile(
    rf"""
    \d+(?:\.\d+)? | (?<![\w.])\.\d+
    | [{LATIN}][{LATIN}\u0300-\u036f]* | {NATIVE}+
    | (?<=\d):(?=\d) | (?<=\d)!|(?<=\b[a-z])! | (?<=\b[{LATIN}])'(?![{LATIN}])
    | (?<![{LATIN})\]])\^ | \^(?![-+]?\d)                 # OCR flattens x^2 to x2, but 10^6 is not 106
    | (?<!{NATIVE})(?<!-)-(?!{NATIVE}|-)                   # a minus, but not a hyphen or a blank
    | (?<=\b[а-я])-(?=[а-я]\b|\d)                          # Russian papers write variables in Cyrillic
    | (?<=[{LATIN}])--(?!-) | (?<!-)--(?=[{LATIN}])
    | [+=<>/%&|~#@()\[\]{{}}±×°¬←-⏿■-◿⟂-⟿]
    """,
    re.VERBOSE,
)


def spell_plainly(text: str, *, decimal_comma: bool) -> str:
    """Write LaTeX, raised digits and the variants of each sign in one way."""
    if "\\" in text or "$" in text or "{" in text:
        text = _undo_latex(text)
    if not unicodedata.is_normalized("NFKC", text):
        text = RAISED.sub(lambda run: f"^{run[0]} ", text)
        # NFKC would make 1½ into 11/2.
        text = re.sub("(?=[¼-¾⅐-⅞])", " ", text.replace("\N{MASCULINE ORDINAL INDICATOR}", "°"))
        text = unicodedata.normalize("NFKC", text)
    text = SIGN.sub(lambda sign: SIGNS[sign[0]], text)
    if decimal_comma:
        return re.sub(r"(?<=\d),(?=\d)", ".", re.sub(r"(?<=\d) (?=\d{3}\b)", "", text))
    return THOUSANDS.sub(lambda number: number[0].replace(",", ""), text) if "," in text else text


def _undo_latex(text: str) -> str:
    text = re.sub(r"\\(?:text|mathrm|mathbf)\{([^{}]*)\}", r"\1", text.replace("$", ""))
    text = re.sub(r"\\(?![dt]?frac)([A-Za-z]+)", lambda command: _read_command(command[1]), text)
    text = text.replace("^°", "°").replace("^{°}", "°")
    for _ in range(3):
        text = ARGUMENT.sub(_bracket_argument, FRACTION.sub(r"\1/\2", text))
    return re.sub(r"\\[()\[\],;! ]?", "", text)


def _read_command(name: str) -> str:
    if name in COMMANDS:
        return COMMANDS[name]
    with suppress(KeyError):
        return unicodedata.lookup(f"GREEK {'CAPITAL' if name[0].isupper() else 'SMALL'} LETTER {name}")
    return f" {name} "


def _bracket_argument(braced: re.Match[str]) -> str:
    inside = braced[1] or braced[2] or ""
    return f"({inside})" if re.search(r"\w\s*[-+/]\s*\w", inside) else inside
