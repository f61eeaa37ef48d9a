"""Show a spreadsheet's number as its cell does. A format that we cannot follow holds the row."""

import re
from collections.abc import Iterator
from decimal import ROUND_HALF_UP, Decimal, localcontext
from fractions import Fraction

from pipeline.sources.table.sheet import Unreadable
from schemas.ledger import Reason

DATE = Unreadable(
    "is a date or a time to the spreadsheet, as a typed 1-5 becomes; retype it as text.", Reason.DATE_CELL
)
# The formats that a file names by number. The rest are dates, times and currencies, which vary with the reader.
BUILT_IN = {0: "General", 1: "0", 2: "0.00", 3: "#,##0", 4: "#,##0.00", 9: "0%", 10: "0.00%", 11: "0.00E+00"}
BUILT_IN |= {12: "# ?/?", 13: "# ??/??", 49: "General"}
BUILT_IN |= dict.fromkeys((37, 38), "#,##0;(#,##0)") | dict.fromkeys((39, 40), "#,##0.00;(#,##0.00)")
BUILT_IN |= dict.fromkeys((5, 6, 7, 8, 41, 42, 43, 44, 48), "\N{CURRENCY SIGN}")

LITERAL = r'(?:"[^"]*"|\\.|[_*].|\[(?![hms]+\])[^\]]*\]|[$€£₸₽ ()+-])*+'
SECTION = re.compile(r'(?:"[^"]*"|\\.|[^;])*')
NUMBER = re.compile(
    rf"({LITERAL})(General|@|[#0,]+(?:\.[0#]*,*)?(?:E\+0+)?%?|(?:# )?\?+/\?+)({LITERAL})", re.IGNORECASE
)


def show_number(stored: str, code: str) -> str | Unreadable:
    """The text that a cell shows for the number `stored` under the format `code`."""
    # A spreadsheet keeps fifteen digits, and stores 0.1 + 0.2 as 0.30000000000000004.
    value = Decimal(f"{float(stored):.15g}")
    unknown = Unreadable(f"has the number format {code[:40]}; retype it as text.", Reason.DAMAGED_TEXT)
    if len(code) > 255 or re.search(r"\[[<>=]", code):
        return unknown
    # The sections are for positive numbers, negative ones and zero.
    sections = [section for section in _split_sections(code or "General") if section != "@" or code == "@"]
    place = 1 if value < 0 and len(sections) > 1 else 2 if not value and len(sections) > 2 else 0
    section = sections[place] if sections else "General"
    match = NUMBER.fullmatch(section)
    if not match:
        if re.fullmatch(LITERAL, section) and (text := _show_literal(section).strip()):
            return text
        is_date = re.search("[dmyhs]", re.sub(r'"[^"]*"|\\.', "", section), re.IGNORECASE)
        return DATE if is_date else unknown
    before, digits, after = match.groups()
    before, after = _show_literal(before), _show_literal(after)
    # A negative number that only its colour shows would lose its sign.
    if place == 1 and not re.search("[-\N{MINUS SIGN}\N{EN DASH}(]", before + after):
        return unknown
    with localcontext(rounding=ROUND_HALF_UP):
        return "-" * (value < 0 and not place) + (before + _show_digits(abs(value), digits) + after).strip()


def _split_sections(code: str) -> Iterator[str]:
    start = 0
    while start <= len(code) and (section := SECTION.match(code, start)):
        yield section[0]
        start = section.end() + 1


def _show_literal(code: str) -> str:
    """Quoted text, escaped signs and currency symbols, without padding and colours."""
    return re.sub(r'"([^"]*)"|\\(.)|[_*].|\[\$([^\]-]*)[^\]]*\]|\[[^\]]*\]', r"\1\2\3", code)


def _show_digits(value: Decimal, code: str) -> str:
    if code.lower() in ("general", "@"):
        return f"{value:f}" if not value or -10 < value.adjusted() < 21 else f"{value:E}"
    if "/" in code:
        fraction = Fraction(value).limit_denominator(10 ** len(code.partition("/")[2]) - 1)
        units, rest = divmod(fraction, 1)
        return f"{units} {rest}" if code.startswith("#") and units and rest else str(fraction)
    if code.endswith("%"):
        return _show_digits(value * 100, code[:-1]) + "%"
    # Each comma after the last digit divides by a thousand: #,##0,"K".
    if scaled := re.search(r",+(?=\.|$)", code):
        return _show_digits(value / 1000 ** len(scaled[0]), code[: scaled.start()] + code[scaled.end() :])
    code, _, exponent = code.upper().partition("E+")
    whole, _, decimals = code.partition(".")
    if exponent:
        mantissa, _, power = f"{value:.{len(decimals)}E}".partition("E")
        return f"{mantissa}E{int(power) if value else 0:+0{len(exponent) + 1}d}"
    left, _, right = f"{value:{',' * (',' in whole)}.{len(decimals)}f}".partition(".")
    right = right.rstrip("0").ljust(decimals.count("0"), "0")
    return left.zfill(whole.count("0")) + (f".{right}" if right else "")
