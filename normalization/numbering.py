"""Strip a question's number and its options' labels, but only when they are such.

The grammars say what could be a number or a label. Cleaning sees one question at a time, so it also looks at what
follows: "5 - x = 3", "C-12", "A.D" and "А. Пушкин, М. Лермонтов" stay.
"""

import re
from collections.abc import Sequence

from normalization.grammar.option_labels import LabelGrammar
from normalization.grammar.question_numbers import NumberGrammar, QuestionNumber
from normalization.rules import any_letter
from schemas.profile import Profile

_YEARS = range(1000, 2100)
_TEXT_START = re.compile(r"""[^\W\d]|["'“”‘’«$¿¡《]|\([^\W\d]""")
# A number of two parts, as scans give it: "1 . 1 - ".
_SPACED_PARTS = re.compile(r"^(\d) ?\. ?(?=\d+ ?[.۔-] )")
# A part's numeral, as in "(xii) ", or a "Q." with no number. Before a Latin word, "Q." may be an initial.
_OTHER_LEAD = r"\(?[ivx]{1,5}\) |Q(?:ues?)?[.:)] ?"


class Numbering:
    """Removes numbers and labels from the text of one profile's questions."""

    def __init__(self, profile: Profile) -> None:
        self._rules, self._letter = profile.text, re.compile(any_letter(profile.text.letters))
        self.numbers, self.labels = NumberGrammar(profile), LabelGrammar(profile)
        # A quick test in Polars' syntax, which every question that `strip_number` changes passes.
        self.number_sign = f"{self.numbers.sign}|^(?:{_OTHER_LEAD})"

    def strip_number(self, question: str) -> str:
        """The question without its number."""
        text = _SPACED_PARTS.sub(r"\1.", question)
        number = self.numbers.match(text)
        lead = None if number else re.match(_OTHER_LEAD, text)
        rest = text[number.end if number else lead.end() if lead else len(text) :].lstrip()
        if not _TEXT_START.match(rest) or rest.partition(" ")[0] in self._rules.never_first:
            return question
        if number:
            return rest if self._is_number(number, text[: number.end], rest) else question
        # "(i) ... (ii) ..." are statements that the options refer to.
        is_lead = rest[0] > "\u024f" and rest[0].isalpha() if question[0] == "Q" else "ii)" not in rest
        return rest if is_lead else question

    def _is_number(self, number: QuestionNumber, printed: str, rest: str) -> bool:
        if number.closer in ("/", "]") or number.value >= 10_000:
            return False
        if number.word:
            # "Q1 is the first quartile", "Q2 - Q1", "Вопрос 5 анкеты", "№ 5 бұйрық".
            is_short = len(number.word) == 1 and number.word.isascii() and not printed.startswith("Q.")
            formula = is_short and (number.closer in ("", "-") or (number.closer == ":" and re.match(r"Q\d", rest)))
            return not (formula or rest[0].islower() or (number.word == "№" and not number.closer))
        word = re.match(r"[^\W\d_]{2}|[А-Я] [а-я]{2}", rest)
        if number.closer == ":" or not number.parts[0] or not number.value:
            return False
        if number.closer == "-":
            # "5 - x = 3", "2 - топ" and "1 - Мамыр" are a sum and ordinals, so it takes a word without case.
            is_caseless = word and rest[0].upper() == rest[0].lower()
            return number.spaced and bool(is_caseless or re.match(r"\([ivx]+\) ", rest))
        if self._rules.dotted_ordinals and printed.rstrip() == f"{number.text}." and len(number.parts) == 1:
            return False
        # "2.x" and "(2)x" are formulas, and "1.09. " may be a date.
        if not (number.spaced or (word and self._letter.match(rest))) or len(number.parts) > 2:
            return False
        if len(number.parts) == 2 and (number.parts[0] > 9 or rest[0].islower() or ".0" in printed):
            return False
        listed = number.parts == (1,) and re.search(r"(?<![\w.,])2 ?[.)۔](?!\d) ?\S", rest)
        return not listed and number.value not in _YEARS

    def strip_labels(self, options: Sequence[str], *, slips: bool = False) -> list[str]:
        """The options without their labels. With `slips`, one label may be mistyped, lost or skipped."""
        split = self.labels.split(options, slips=slips)
        return split.texts if split else list(options)

    def find_shifted_label(self, options: Sequence[str]) -> str | None:
        """The second option, if the labels start there, as when a parser invented a first one and lost the last."""
        rest = options[1:]
        split = self.labels.split(rest) if len(rest) > 2 and ")" in rest[0][:5] else None
        return rest[0] if split and 0 in self.labels.alphabets.list_places(split.labels[0]) else None
