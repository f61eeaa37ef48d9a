"""Tell a text layer that says what the page shows from one that does not.

Arabic and Indian scripts are never trusted, since they come out scrambled yet plausible.
"""

import re
import unicodedata
from collections import Counter
from functools import cache

from pipeline.documents.lines import DAMAGE

MAX_JUNK = 0.01
# Cyrillic in a font with no map to Unicode comes out as "Âîïðîñ".
MAX_LATIN_1 = 0.4
# Ten times a dense page.
MAX_CHARACTERS = 50_000
# The scripts whose letters keep their shape and order on the page, by how Unicode's names for them begin.
SCRIPTS: tuple[str, ...] = ("LATIN", "CYRILLIC", "GREEK", "ARMENIAN", "GEORGIAN", "ETHIOPIC", "HANGUL", "CJK")
SCRIPTS += ("HIRAGANA", "KATAKANA", "IDEOGRAPHIC", "FULLWIDTH", "HALFWIDTH")
SCRIPTS += ("MATHEMATICAL", "MODIFIER", "SUPERSCRIPT", "CARON")
# No living language writes "ƣ". Word puts it for the Vietnamese "ư", and such layers lose other letters too.
WRONG_LETTERS = set("ƣƢ")
# Fonts from before Unicode, which draw Hindi, Bengali, Urdu, Vietnamese and more in the places of other letters.
OLD_FONT = re.compile(
    r"(?i)kruti|devlys|chanakya|shusha|shivaji|shree-?(dev|guj|tam)|^dv-?tt|aps-?dv|preeti|kantipur|sutonny|bamini"
    r"|anmollipi|^noori[nc]\d|^\.?vn(time|arial)|^vni-"
)
# What is left of "Việt Nam của" when its accented letters come out as spaces: "Vi t Nam c a".
LONE_CONSONANT = re.compile(r"(?<=[^\W\d_] )[bcdđghlmnprt](?= +[^\W\d_])")
MAX_LONE_CONSONANTS = 0.06
# The commonest Hindi words as those fonts store them, for a font whose name is not given.
OLD_HINDI = {"esa", "gS", "gSa", "vkSj", "dk", "dh", "ds", "dks", "ls", "D;k", "dkSu", "fdl", "ugha", "gS\\", "gSA"}


def is_sound(text: str) -> bool:
    """Whether the text of a page can be trusted. A few lost characters hold only their own questions."""
    words = text.split()
    characters = Counter("".join(words))
    kinds: Counter[str] = Counter()
    for character, count in characters.items():
        kinds[sort_character(character)] += count
    return (
        0 < characters.total() <= MAX_CHARACTERS
        and not kinds["untrusted"]
        and kinds["junk"] < max(MAX_JUNK * characters.total(), min(2, characters.total()))
        and kinds["latin-1"] <= MAX_LATIN_1 * (kinds["latin-1"] + kinds["letter"])
        and len(OLD_HINDI.intersection(words)) < 4
        and (text.isascii() or len(LONE_CONSONANT.findall(text)) <= max(5, MAX_LONE_CONSONANTS * len(words)))
    )


@cache
def sort_character(character: str) -> str:
    """Sort a character as "letter", "latin-1", "sign", "junk" or "untrusted"."""
    if character in (DAMAGE, "\N{REPLACEMENT CHARACTER}") or unicodedata.category(character) in (
        "Cc",
        "Cn",
        "Co",
        "Cs",
    ):
        return "sign" if character.isspace() else "junk"
    if "À" <= character <= "ÿ" and character.isalpha():
        return "latin-1"
    if not character.isalpha() or character in "ªºµ" or "\N{ACCOUNT OF}" <= character <= "\N{TURNED SMALL F}":
        return "sign"
    is_trusted = character not in WRONG_LETTERS and unicodedata.name(character, "").startswith(SCRIPTS)
    return "letter" if is_trusted else "untrusted"
