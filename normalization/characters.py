"""Repair characters without changing what a text says: NFC and targeted folding, never NFKC, which turns 10⁶ into 106.

The order matters. Mojibake and broken LaTeX are read first, since the later rules would destroy their evidence.
"""

import re
import unicodedata
from functools import partial

from normalization.arabic import PRESENTATION_FORMS, YEH_WITH_HAMZA, make_letter_rule, make_tatweel_rule
from normalization.escapes import ENTITIES, LATEX_ESCAPES, SPREADSHEET_ESCAPES
from normalization.lookalikes import make_lookalike_rules
from normalization.mojibake import make_mojibake_rules
from normalization.rules import Rule, make_deletion
from normalization.whitespace import WHITESPACE
from schemas.text import TextRules

BIDI = make_deletion(
    "bidi_controls",
    "[\N{ARABIC LETTER MARK}\N{LEFT-TO-RIGHT MARK}\N{RIGHT-TO-LEFT MARK}"
    "\N{LEFT-TO-RIGHT EMBEDDING}-\N{RIGHT-TO-LEFT OVERRIDE}\N{LEFT-TO-RIGHT ISOLATE}-\N{NOMINAL DIGIT SHAPES}]",
)
INVISIBLE = make_deletion(
    "invisible", "[\x00\x7f\N{SOFT HYPHEN}\N{ZERO WIDTH SPACE}\N{WORD JOINER}\N{ZERO WIDTH NO-BREAK SPACE}]"
)

_NON_JOINER = "\N{ZERO WIDTH NON-JOINER}"
# Beside a space or another non-joiner, it has nothing to keep apart.
_IDLE_NON_JOINER = re.compile(rf"(?<![^\s{_NON_JOINER}]){_NON_JOINER}|{_NON_JOINER}(?!\S)")
NON_JOINER = Rule("idle_non_joiner", _NON_JOINER, partial(_IDLE_NON_JOINER.sub, ""))

COMPOSITION = Rule(
    "composition",
    # Every block that has a combining mark or a character that NFC replaces.
    r"[\u0300-\u0387\u0483-\u0489\u0653-\u0655\u0700-\u2001\u20d0-\u20ff\u2126-\u212b\u2329\u232a\u2adc-\U0010ffff]"
    # The other Hebrew and Arabic marks join no letter, so NFC can only put two of them in order.
    r"|[\u0591-\u05c7\u0610-\u061a\u064b-\u065f\u0670\u06d6-\u06ed]{2}",
    partial(unicodedata.normalize, "NFC"),
)

# PDF writers give the Kangxi radical for the Chinese character that looks the same. A radical alone may be meant.
_RADICAL = "[\u2f00-\u2fd5]"
_RADICAL_IN_WORD = re.compile(rf"(?<=\w|{_RADICAL}){_RADICAL}|{_RADICAL}(?=\w|{_RADICAL})")
RADICALS = Rule(
    "kangxi_radicals", _RADICAL, partial(_RADICAL_IN_WORD.sub, lambda found: unicodedata.normalize("NFKC", found[0]))
)

# The Thai vowel ำ, typed as its circle and its stroke, with any tone mark between them.
_SPLIT_SARA_AM = "\N{THAI CHARACTER NIKHAHIT}([\u0e48-\u0e4b]?)\N{THAI CHARACTER SARA AA}"
SARA_AM = Rule("sara_am", _SPLIT_SARA_AM, partial(re.compile(_SPLIT_SARA_AM).sub, "\\1\N{THAI CHARACTER SARA AM}"))


def list_character_rules(text: TextRules) -> list[Rule]:
    """The rules for a language's characters, in the order in which they run."""
    return [
        BIDI,
        *make_mojibake_rules(text),
        LATEX_ESCAPES,
        SPREADSHEET_ESCAPES,
        ENTITIES,
        INVISIBLE,
        NON_JOINER,
        PRESENTATION_FORMS,
        RADICALS,
        SARA_AM,
        make_tatweel_rule(text),
        COMPOSITION,
        WHITESPACE,
        *([make_letter_rule(text), YEH_WITH_HAMZA] if text.arabic_letters else []),
        *(make_lookalike_rules(text) if text.lookalikes else []),
    ]
