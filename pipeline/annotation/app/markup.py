"""Show where two texts differ."""

import re
from collections.abc import Sequence

from markupsafe import Markup
from rapidfuzz import fuzz, process
from rapidfuzz.distance import Indel

from pipeline.html.display import isolate
from schemas.profile import Profile

# In escaped HTML, a tag, formula, word, entity or mark.
# Words are highlighted whole, so that Nastaliq keeps its joins.
PIECE = re.compile(r"(<(?!math)[^>]*>)|<math.*?</math>|[^\s<&.,:;?!()،۔؟]+|&#?\w+;|\S", re.DOTALL)


def mark_differences(text: str, others: Sequence[str], profile: Profile) -> Markup:
    """`text` for display, with a mark on each word that the closest of `others` lacks."""
    html = isolate(text, profile)
    closest = process.extractOne(text, others, scorer=fuzz.ratio)
    if closest is None:
        return html
    words, theirs = _list_words(html), _list_words(isolate(closest[0], profile))
    missing = {edit.src_pos for edit in Indel.editops(words, theirs) if edit.tag == "delete"}
    is_missing = (position in missing for position in range(len(words)))
    return Markup(PIECE.sub(lambda m: f"<mark>{m[0]}</mark>" if not m[1] and next(is_missing) else m[0], str(html)))


def _list_words(html: Markup) -> list[str]:
    return [piece[0] for piece in PIECE.finditer(html) if not piece[1]]
