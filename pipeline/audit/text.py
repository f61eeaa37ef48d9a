"""Findings about single rows: what the text stages would repair, and what the structure stage would remove."""

import re
from collections.abc import Iterator

import polars as pl
from rapidfuzz.distance import Levenshtein

from normalization.cleaning import make_rulebook
from normalization.rules import any_letter
from pipeline.audit.findings import ROWS, Finding, Section
from pipeline.cleaning.chain import trace_text
from pipeline.cleaning.structure import list_defects
from schemas.ledger import Reason
from schemas.profile import Profile

LETTER_RULES = ("lookalikes", "roman_numerals", "lookalike_prepositions", "arabic_letters")
# These change characters, but no reader is misled by what they change.
HARMLESS_RULES = ("whitespace", "bidi_controls", "idle_non_joiner", "composition")
# Reported even when no row has them.
DEFECTS = (
    Reason.REPEATED_OPTION,
    Reason.EMPTY_OPTION,
    Reason.OPTION_COUNT,
    Reason.EMPTY_QUESTION,
    Reason.KEY_NOT_AN_OPTION,
    Reason.SEVERAL_KEYS,
    Reason.NEEDS_FIGURE,
    Reason.NEEDS_PASSAGE,
    Reason.FOREIGN_PROSE,
    Reason.DAMAGED_TEXT,
)
WORD = re.compile(r"[^\W\d_]+")


def audit_text(items: pl.DataFrame, profile: Profile) -> tuple[pl.DataFrame, list[Finding]]:
    """The items as cleaning leaves them, none removed, and the findings."""
    cleaned, changes = trace_text(items, profile)
    defects = list_defects(cleaned, profile).join(items.select("id", "question"), on="id", maintain_order="left")
    of_letters = pl.col("rule").is_in(LETTER_RULES)
    return cleaned, [
        *(report_defect(reason, defects) for reason in DEFECTS),
        *_report_letters(changes.filter(of_letters), profile),
        *_report_rules(changes.filter(~of_letters), profile),
    ]


def report_defect(reason: Reason, defects: pl.DataFrame) -> Finding:
    """The finding for those rows of `defects` that have this reason."""
    cases = defects.filter(pl.col("reason") == reason.value).select(ROWS, "question", "detail")
    section = Section.DAMAGE if reason == Reason.DAMAGED_TEXT else Section.STRUCTURE
    return Finding(section, reason.value, reason.meaning, cases)


def _report_letters(changes: pl.DataFrame, profile: Profile) -> list[Finding]:
    own = re.compile(any_letter(profile.text.letters))
    found = [
        (id_, word, repaired, 0 < len(own.findall(word)) < len(word))
        for id_, before, after in changes.select("id", "before", "after").iter_rows()
        for word, repaired in _pair_changed_words(before, after)
    ]
    columns = {"id": pl.String, "words": pl.String, "repaired": pl.String, "mixed": pl.Boolean}
    words = pl.DataFrame(found, columns, orient="row")

    def report(name: str, meaning: str, chosen: pl.DataFrame) -> Finding:
        cases = chosen.group_by("id", maintain_order=True).agg("words", "repaired").select(ROWS, "words", "repaired")
        return Finding(Section.LETTERS, name, meaning, cases, {"words": chosen.height})

    return [
        report("mixed_words", "A word mixes Latin letters with the language's own.", words.filter("mixed")),
        report(
            "borrowed_letters",
            "A word or numeral is typed with the like letters of another alphabet.",
            words.filter(~pl.col("mixed")),
        ),
    ]


def _pair_changed_words(before: str, after: str) -> Iterator[tuple[str, str]]:
    """Each word of `before` that changed, and the word that stands in its place in `after`."""
    old, new = WORD.findall(before), WORD.findall(after)
    for edit in Levenshtein.editops(old, new):
        if edit.tag != "insert":
            yield old[edit.src_pos], new[edit.dest_pos] if edit.tag == "replace" else ""


def _report_rules(changes: pl.DataFrame, profile: Profile) -> list[Finding]:
    damaging = {rule.name for rule in make_rulebook(profile.text).characters}.difference(HARMLESS_RULES)
    findings = []
    for (rule,), steps in changes.group_by("rule", maintain_order=True):
        cases = steps.group_by("id", "field", maintain_order=True).agg(pl.first("before"), pl.last("after"))
        section = Section.DAMAGE if rule in damaging else Section.TIDINESS
        shown = cases.select(ROWS, "field", "before", "after")
        findings.append(Finding(section, rule, "Cleaning repairs it by this rule.", shown, {"fields": cases.height}))
    return sorted(findings, key=lambda finding: (-finding.cases.height, finding.name))
