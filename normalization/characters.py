"""Repair characters without changing what a text says."""

import unicodedata
from functools import partial

from normalization.rules import Rule, make_swap
from schemas.text import TextRules


def list_character_rules(text: TextRules) -> list[Rule]:
    return [
        make_swap("invisible", "[\u00ad\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069\ufeff]", ""),
        Rule("composition", r"\p{M}", partial(unicodedata.normalize, "NFC")),
        make_swap("spaces", "[ \t\u00a0]{2,}|[\t\u00a0]", " "),
        Rule("trim", r"^\s|\s$", str.strip),
    ]
