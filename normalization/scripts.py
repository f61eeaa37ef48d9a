"""Keep raised and lowered text apart from the rest: x² and H₂O, or x^{n+k} where Unicode has no such letters."""

import re
from collections.abc import Iterable, Sequence
from itertools import groupby

from normalization.formulas import mask_notation
from normalization.rules import any_pattern
from schemas.text import TextRules

PLAIN = "0123456789+-\N{MINUS SIGN}\N{EN DASH}=()"
SCRIPTS = {
    "superscript": ("^", dict(zip(PLAIN + "n°", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁼⁽⁾ⁿ°", strict=True))),
    "subscript": ("_", dict(zip(PLAIN + "n", "₀₁₂₃₄₅₆₇₈₉₊₋₋₋₌₍₎ₙ", strict=True))),
}
TAG_SIGN = "(?i)</su[bp]>"
_TAGGED = re.compile(r"(?i)<(su[bp])>([^<>]*)</\1>")
# A raised letter o or zero, between a number and a scale. Inside LaTeX it is the author's own notation.
_DEGREE = re.compile(
    r"(\$[^$]*\$)|(?<=\d)( ?)(?:⁰|\^\{[oO\N{CYRILLIC SMALL LETTER O}\N{CYRILLIC CAPITAL LETTER O}]\})"
    r"(?= ?[CF\N{CYRILLIC CAPITAL LETTER ES}](?![\w^]))"
)
_TAG = re.compile(r"</?[A-Za-z][A-Za-z0-9]*(?: ?/?>| [\w-]+=)")


def shift(text: str, script: str | None) -> str:
    """`text` as a "superscript" or a "subscript". Any other script is the baseline."""
    core = text.strip()
    if script not in SCRIPTS or not core:
        return text
    sign, forms = SCRIPTS[script]
    shifted = "".join(map(forms.__getitem__, core)) if forms.keys() >= set(core) else f"{sign}{{{core}}}"
    return text.replace(core, shifted, 1)


def mend_degrees(text: str) -> str:
    """100°C for 100^{o}C and 100⁰C."""
    return _DEGREE.sub(lambda match: match[1] or f"{match[2]}°", text)


def join_runs(runs: Iterable[tuple[str, str | None]]) -> str:
    """Join (text, script) pairs. An editor may split one exponent into several runs."""
    groups = groupby(runs, key=lambda run: run[1])
    return mend_degrees("".join(shift("".join(text for text, _ in group), script) for script, group in groups))


def read_script_tags(texts: Sequence[str], rules: TextRules) -> list[str]:
    """A question and its options, with 2<sup>3</sup> as 2³. All are read together, since any may show that the tags
    are what is asked about: by naming HTML, or by a tag that is another, is unpaired, is code or stands alone.
    """
    about_markup = re.compile(rf"(?i)\b{any_pattern(rules.markup_words)}")
    read = [_TAGGED.sub(_shift_tagged, text) for text in texts]
    for before, after in zip(texts, read, strict=True):
        in_code = before != after and not _TAGGED.search(mask_notation(before))
        if about_markup.search(before) or _TAG.search(after) or _TAGGED.fullmatch(before) or in_code:
            return list(texts)
    return list(map(mend_degrees, read))


def _shift_tagged(match: re.Match[str]) -> str:
    return shift(match[2], "superscript" if match[1].lower() == "sup" else "subscript")
