"""Write every blank as four underscores, with one space between it and a word.

Dots and dashes have other uses, which stay: "1, 2, 3, ...", "0.333....", "FOR….NEXT", "a--", "--->", and LaTeX,
where underscores would not compile. In Chinese, Japanese and Korean, "……" and "——" are ordinary punctuation.
"""

import re
import unicodedata

from normalization.formulas import mask_notation
from normalization.rules import EAST_ASIAN, Rule, any_letter, any_of
from schemas.text import TextRules

BLANK = "____"
_DASHES = "–—―─"
_DOTS = ".…"
_OPERATORS = frozenset("+-−×*·⋅<>≤≥")
_ALPHANUMERIC = re.compile(r"[^\W_]")
_DECIMAL = re.compile(r"\d[.,]\d+$")
# How far before a run to look for what it continues.
_REACH = 30
# Four dots may be an ellipsis and a full stop, and three hyphens a long dash.
SURE_BLANK_LENGTH = 5


def make_blank_rule(rules: TextRules) -> Rule:
    """Write each run of underscores, dots or dashes that is a blank as four underscores."""
    stop = any_of(rules.full_stop)
    kinds = [
        "_(?: _){2,}_*|__+",
        r"\.(?: \.){3,}",
        "-(?: -){2,}",
        rf"[{_DOTS}]*…[{_DOTS}]*|\.{{3,}}",
        f"[-{_DASHES}]{{3,}}|[{_DASHES}]{{2}}",
        "\N{ARABIC TATWEEL}{3,}",
        *([f"{stop}(?: {stop}){{2,}}{stop}*|{stop}{{3,}}"] if rules.full_stop != "." else []),
    ]
    # The look-ahead only saves time: Python tries every kind at every character otherwise.
    run = re.compile(f"(?={any_of(f'_-{_DOTS}{_DASHES}{rules.full_stop}' + chr(0x640))})(?:{'|'.join(kinds)})")
    letter = any_letter(rules.letters)
    word_before, word_after = re.compile(f"(?:^|{letter}{{2}}[,:]? )$"), re.compile(f" {letter}{{2}}| ?[.?:؟۔]?$")
    suffix = re.compile(f"{any_of(rules.number_suffixes)}(?!\\w)")

    def is_ellipsis(text: str, before: str, end: int) -> bool:
        """Three dots are a blank only when they stand alone among the words of a sentence that has no other."""
        alone = word_before.search(before) and word_after.match(text, end)
        return not alone or BLANK in text or text.count(" ") < 3

    def fix(text: str) -> str:
        # An option that is only a line or dots is itself the answer.
        if not _ALPHANUMERIC.search(text):
            return text
        masked, is_east_asian = mask_notation(text), EAST_ASIAN.search(text)

        def replace(match: re.Match[str]) -> str:
            (start, end), typed = match.span(), match[0]
            before, after = text[max(start - _REACH, 0) : start], text[end : end + 2]
            if masked[start] == "$":
                return BLANK if typed.startswith(BLANK) and "$" in text else typed
            is_short = len(typed.replace("…", "...")) < SURE_BLANK_LENGTH
            if typed[0] != "_" and (is_east_asian or (rules.cautious and is_short)):
                return typed
            if typed != BLANK and (
                _is_notation(typed, before, after) or (typed in ("...", "…") and is_ellipsis(text, before, end))
            ):
                return typed
            if is_east_asian or not rules.spaces:
                return BLANK
            spaced_after = _is_word(after[:1]) and not suffix.match(text, end)
            return " " * _is_word(before[-1:]) + BLANK + " " * spaced_after

        return run.sub(replace, text)

    # A blank that is already right is no sign.
    wrong = r"(?:^|[^_])_{2,3}(?:[^_]|$)|_{5}|[^ _]____|____[^ _]|_ _ _"
    return Rule("blank", "|".join([wrong, *kinds[1:]]), fix)


def _is_word(char: str) -> bool:
    return bool(char) and unicodedata.category(char)[0] in "LMN"


def _is_code(char: str) -> bool:
    return char.isascii() and char.isalnum()


def _is_notation(typed: str, before: str, after: str) -> bool:
    left, right = before[-1:], after[:1]
    if typed[0] == "_":
        # "__init__"
        return typed == "__" and (_is_code(left) or _is_code(right))
    # A rule under a sum or in a table.
    if (left == "\n" and right in ("", "\n")) or "|" in (left, right):
        return True
    last, following = before.rstrip(" ")[-1:], after.lstrip(" ")[:1]
    if typed[0] in _DOTS:
        listed = last in (",", "،", ";") and _is_code(before.rstrip(" ,،;")[-1:])
        summed = last in _OPERATORS and (following in _OPERATORS or (following != "=" and len(typed) < 5))
        series = listed or summed or (last, following) == (")", "(")
        digits = (left.isdigit() and right.isdigit()) or _DECIMAL.search(before)
        return bool(series or digits or (_is_code(left) and _is_code(right) and len(typed) < 5))
    # An arrow, a bond or a range.
    return left == "<" or right == ">" or (_is_code(left) and _is_code(right) and len(typed) < 5)
