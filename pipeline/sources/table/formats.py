"""Show a spreadsheet's number as its cell does. A format that we cannot follow holds the row."""

import re
from decimal import ROUND_HALF_UP, Decimal, localcontext
from fractions import Fraction

from pipeline.sources.table.sheet import Unreadable
from schemas.ledger import Reason

DATE = Unreadable(
    "is a date or a time to the spreadsheet, as a typed 1-5 becomes; retype it as text.", Reason.DATE_CELL
)
# The formats that a file names by number. The rest are dates, times and currencies, which vary with the reader.
BUILT_IN = {0: "General", 1: "0", 2: "0.00", 3: "#,##0", 4: "#,##0.00", 9: "0%", 10: "0.00%", 11: "0.00E+00"}
BUILT_IN |= {12: "# ?/?", 13: "# ??/??", 37: "#,##0", 38: "#,##0", 39: "#,##0.00", 40: "#,##0.00", 49: "General"}
BUILT_IN |= dict.fromkeys((5, 6, 7, 8, 41, 42, 43, 44, 48), "\N{CURRENCY SIGN}")

LITERAL = r'(?:"[^"]*"|\\.|[_*].|\[(?![hms]+\])[^\]]*\]|[$€£₸₽ ()+-])*+'
NUMBER = re.compile(rf"({LITERAL})(General|@|[#0,]+(?:\.[0#]*)?(?:E\+0+)?%?|(?:# )?\?+/\?+)({LITERAL})", re.IGNORECASE)


def show_number(stored: str, code: str) -> str | Unreadable:
    # A spreadsheet keeps fifteen digits, and stores 0.1 + 0.2 as 0.30000000000000004.
    value = Decimal(f"{float(stored):.15g}")
    section = code.partition(";")[0] or "General"
    match = NUMBER.fullmatch(section)
    if not match or len(section) > 255:
        if re.search("[dmyhs]", re.sub(r'"[^"]*"|\\.', "", section), re.IGNORECASE):
            return DATE
        return Unreadable(f"has the number format {code[:40]}; retype it as text.", Reason.DAMAGED_TEXT)
    before, digits, after = match.groups()
    with localcontext(rounding=ROUND_HALF_UP):
        return (
            "-" * (value < 0)
            + (_show_literal(before) + _show_digits(abs(value), digits) + _show_literal(after)).strip()
        )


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
    code, _, exponent = code.upper().partition("E+")
    whole, _, decimals = code.partition(".")
    if exponent:
        mantissa, _, power = f"{value:.{len(decimals)}E}".partition("E")
        return f"{mantissa}E{int(power) if value else 0:+0{len(exponent) + 1}d}"
    left, _, right = f"{value:{',' * (',' in whole)}.{len(decimals)}f}".partition(".")
    right = right.rstrip("0").ljust(decimals.count("0"), "0")
    return left.zfill(whole.count("0")) + (f".{right}" if right else "")
