"""Read the fonts that show signs in place of letters. In the Symbol font, the byte of "a" shows an alpha."""

import re
from functools import lru_cache
from string import ascii_letters

from pipeline.documents.lines import DAMAGE

SYMBOL = dict(zip(map(ord, ascii_letters), "αβχδεφγηιϕκλμνοπθρστυϖωξψζΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ", strict=True))
SYMBOL |= dict(
    zip(b"\xa2\xa3\xa5\xab\xac\xad\xae\xaf\xb0\xb1\xb3\xb4\xb6\xb7\xb8\xb9\xba\xbb", "′≤∞↔←↑→↓°±≥×∂•÷≠≡≈", strict=True)
)
SYMBOL |= dict(zip(b"\xc6\xc7\xc8\xcc\xce\xcf\xd0\xd6\xd7\xdb\xde\xe5\xf2^", "∅∩∪⊂∈∉∠√⋅⇔⇒∑∫⊥", strict=True))
SYMBOL |= {ord(sign): sign for sign in " !#%&()*+,-./0123456789:;<=>?[]_{|}"}
# Only the bullets, boxes, ticks and arrows.
WINGDINGS = dict(
    zip(
        b" lmnopqruvw\x9f\xa1\xa4\xa7\xa8\xd8\xdf\xe0\xe8\xf0\xfb\xfc\xfd\xfe", " ●❍■□◻❑❒◆❖⬥•○◉▪☐➢←→➔⇨✗✓☒☑", strict=True
    )
)
WINGDINGS_2 = dict(zip(b" OPQRST\x97\x98\x99\xa3", " ✗✓☒☑☒☒•●○☐", strict=True))
FONTS = {"symbol": SYMBOL, "symbolmt": SYMBOL, "wingdings": WINGDINGS, "wingdings2": WINGDINGS_2}
FONTS |= {"wingdings3": {}, "webdings": {}}
# Programs store the byte of such a font as it is, or in this private range of Unicode.
PRIVATE = re.compile("[\uf020-\uf0ff]")


@lru_cache(maxsize=256)
def _find_signs(font: str | None) -> dict[int, str] | None:
    return FONTS.get(re.sub(r"^\w{6}\+|regular|[\W_]", "", (font or "").lower()))


def read_symbols(text: str, font: str | None) -> str:
    """The signs that `text` shows in `font`. Text in an ordinary font is unchanged; an unknown sign is DAMAGE."""
    if (signs := _find_signs(font)) is None:
        return PRIVATE.sub(DAMAGE, text)
    return "".join(
        signs.get(ord(sign) & 0xFF, DAMAGE) if " " <= sign <= "\xff" or PRIVATE.match(sign) else sign for sign in text
    )


def read_private_symbols(text: str, font: str) -> str:
    """As `read_symbols`, for a PDF, where only the signs in the private range have not been translated yet."""
    return PRIVATE.sub(lambda sign: read_symbols(sign[0], font), text)


def read_bullet(text: str, font: str | None) -> str:
    """The bullet of an automatic list. One that we do not know is shown as a diamond, since it is no lost text."""
    signs = read_symbols(text, font if _find_signs(font) is not None or not PRIVATE.search(text) else "Symbol")
    return signs.replace(DAMAGE, "◇").strip()
