"""Repair punctuation in prose, and leave that of formulas and code alone."""

from normalization.rules import Rule, make_swap
from schemas.text import TextRules


def list_punctuation_rules(text: TextRules) -> list[Rule]:
    return [make_swap("blank", "_{3,}", "____")]
