"""What the standards say about a language code: its name, script, digits and direction.

The names come from ISO 639 (pycountry), and the rest from the Unicode CLDR (Babel).
"""

import re
import unicodedata
from contextlib import suppress
from functools import cache
from typing import Literal, NamedTuple

_TAG = re.compile(r"(?i)([a-z]{2,3})(?:[-_]([a-z]{4}))?(?:[-_]([a-z]{2}|\d{3}))?")
# ISO 15924 codes of the scripts that put no space between words.
UNSPACED_SCRIPTS = frozenset(("Hani", "Hans", "Hant", "Jpan", "Thai", "Laoo", "Khmr", "Mymr", "Tibt"))


class Language(NamedTuple):
    """The facts about one language tag."""

    # The tag in its standard form, such as "pt-BR" for "por_br".
    tag: str
    name: str
    # An ISO 15924 code such as "Deva", or "" where the CLDR does not know it.
    script: str
    direction: Literal["ltr", "rtl"]
    # The script's own digits from 0 to 9, or "" if it has none.
    digits: str
    # Whether "1,5" is one and a half.
    decimal_comma: bool
    # The names that a word list for it may have, the most exact first: ("zh-Hant", "zh").
    list_names: tuple[str, ...]
    # What sources may call it: ("pt", "por", "Portuguese", "português").
    aliases: tuple[str, ...]


@cache
def look_up_language(tag: str) -> Language | None:
    """The facts about an ISO 639 code, which may have a script and a region. None if it is no such code."""
    if not (parts := _TAG.fullmatch(tag.strip())):
        return None
    import pycountry
    from babel import Locale, localedata
    from babel.core import get_global
    from babel.numbers import get_decimal_symbol

    given, script, region = parts[1].lower(), (parts[2] or "").title(), (parts[3] or "").upper()
    fields = ("alpha_2",) if len(given) == 2 else ("alpha_3", "bibliographic")
    entry = next(filter(None, (pycountry.languages.get(**{field: given}) for field in fields)), None)
    english = Locale("en")
    if not entry or (script and not pycountry.scripts.get(alpha_4=script)):
        return None
    if region and region not in english.territories:
        return None
    code = getattr(entry, "alpha_2", entry.alpha_3)
    # The CLDR files Standard Arabic ("arb") under "ar", and Tagalog ("tl") under "fil".
    usual = get_global("language_aliases").get(code, code).partition("_")[0]
    likely = get_global("likely_subtags")
    usual_script = likely.get(usual, "__").split("_")[1]
    written = script or likely.get(f"{usual}_{region}", f"_{usual_script}").split("_")[1]
    details = ", ".join(filter(None, (english.scripts.get(script, script), english.territories.get(region))))
    name = english.languages.get(code, entry.name)
    known = next((Locale.parse(each) for each in (f"{usual}_{region}", usual) if localedata.exists(each)), None)
    own_name = known.languages.get(usual) if known else None
    return Language(
        tag="-".join(filter(None, (code, script, region))),
        name=f"{name} ({details})" if details else name,
        script=written,
        direction="rtl" if _is_right_to_left(written) else "ltr",
        digits=_list_digits(usual, written),
        decimal_comma=bool(known) and get_decimal_symbol(known) == ",",
        # The list of Hindi is of no use for Hindi in Latin letters.
        list_names=(f"{usual}-{written}", *([usual] if written == usual_script else [])),
        aliases=tuple(filter(None, (code, usual, entry.alpha_3, name, entry.name, own_name))),
    )


def find_code(name: str) -> str | None:
    """The ISO 639 code for a language's English name."""
    import pycountry

    entry = pycountry.languages.get(name=name)
    return getattr(entry, "alpha_2", entry.alpha_3) if entry else None


def _is_right_to_left(script: str) -> bool:
    """Whether Unicode gives the script's letters that direction."""
    if not script or script == "Latn":
        return False
    start = f"{_name_script(script)} LETTER"
    # All right-to-left scripts lie in these ranges.
    letters = map(chr, (*range(0x590, 0x900), *range(0x10800, 0x11000), *range(0x1E800, 0x1F000)))
    return any(unicodedata.name(letter, "").startswith(start) for letter in letters)


def _list_digits(code: str, script: str) -> str:
    name = _name_script(script)
    if script == "Arab":
        from babel import Locale, localedata

        system = Locale(code).other_numbering_systems.get("native") if localedata.exists(code) else None
        name = "ARABIC-INDIC" if system == "arab" else "EXTENDED ARABIC-INDIC"
    with suppress(KeyError):
        zero = ord(unicodedata.lookup(f"{name} DIGIT ZERO"))
        return "".join(chr(zero + value) for value in range(10))
    return ""


def _name_script(script: str) -> str:
    """The script's name as it stands in the names of its characters: "BENGALI" for "Beng"."""
    import pycountry

    entry = pycountry.scripts.get(alpha_4=script) if script else None
    return re.sub(r" \(.*|[’']", "", entry.name).upper() if entry else ""
