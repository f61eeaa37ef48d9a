"""Strip a question's number and its options' labels, but only when they are such.

Labels go only when every option carries its own, in sequence: "C-12", "A.D" and "А. Пушкин, М. Лермонтов" stay.
"""

import re
from collections.abc import Sequence

from normalization.numerals import ROMAN
from normalization.rules import any_letter, any_of, any_pattern
from schemas.profile import Profile

_YEARS = range(1000, 2100)


class Numbering:
    def __init__(self, profile: Profile) -> None:
        rules = profile.text
        self.never_first, self.dotted_ordinals = rules.never_first, rules.dotted_ordinals
        self.letter = re.compile(any_letter(rules.letters))
        stop = any_of({".", rules.full_stop})

        named = f"(?i:{any_pattern((*rules.question_words, 'question', 'q'))})"
        self.number_sign = (
            f"^(?:{named}\\.? ?(?:(?i:no)\\.?|[№#])? ?\\d|\\(?(?:\\d{{1,4}}|[ivx]{{1,5}}) ?(?:{stop}|[-–)]))"
        )
        self.number = re.compile(
            f"(?P<word>{named})\\.? ?(?:(?i:no)\\.?|[№#])? ?\\d{{1,4}}(?: ?(?P<closed>{stop}|[-–:)])(?!\\d) ?| )|"
            f"\\(?[ivx]{{1,5}}\\) |(?:\\d ?\\. ?(?=\\d+ ?(?:{stop}|-) ))?"
            f"\\(?(?P<digits>(?!0\\b)\\d{{1,4}}) ?(?:(?P<dash>[-–]) |(?:{stop}|\\)) ?)"
        )

        self.fold = str.maketrans({own: latin for latin, own in rules.lookalikes})
        sequences = [*profile.option_labels, ("A", "B", "C", "D", "E"), ROMAN[:5], ("1", "2", "3", "4", "5")]
        self.sequences = {tuple(map(self._fold, labels[:size])) for labels in sequences for size in range(2, 6)}
        self.first_labels = {labels[0] for labels in sequences}
        # Quick patterns for the first option of a labelled set, and for its last.
        self.label_sign, self.last_sign = (
            f"^[(\\[]? ?(?i:{any_pattern(sorted(map(re.escape, labels)))})(?:{stop}|[-–:)\\] ])"
            for labels in (self.first_labels, {label for row in sequences for label in row[1:]})
        )
        self.label = re.compile(
            f"(?P<open>[(\\[] ?)?(?P<label>\\w{{1,3}})(?P<close> ?(?:{stop}|[-–:)\\]])| )(?P<space>\\s*)"
        )

    def _fold(self, label: str) -> str:
        return label.upper().translate(self.fold)

    def strip_number(self, question: str) -> str:
        match = self.number.match(question)
        if not match:
            return question
        rest = question[match.end() :].lstrip()
        if not re.match(r"""[^\W\d]|["'“”‘’«$]|\([^\W\d]""", rest) or rest.partition(" ")[0] in self.never_first:
            return question
        return rest if self._is_number(match, rest) else question

    def _is_number(self, match: re.Match[str], rest: str) -> bool:
        if match["word"]:
            # "Q1 is the first quartile", "Q2 - Q1", "Вопрос 5 анкеты".
            formula = (
                len(match["word"]) == 1 and match["closed"] in (None, "-", "–", ":") and not match[0].startswith("Q.")
            )
            return not (formula and (match["closed"] != ":" or re.match(r"Q\d", rest))) and not rest[0].islower()
        if not (digits := match["digits"]):
            # "(i) ... (ii) ..." are statements that the options refer to.
            return "ii)" not in rest
        word = re.match(r"[^\W\d_]{2}", rest)
        if match["dash"]:
            # "5 - x = 3", "2 - топ" and "1 - Мамыр" are a sum and ordinals, so it takes a word without case.
            return bool(word and rest[0].upper() == rest[0].lower()) or bool(re.match(r"\([ivx]+\) ", rest))
        if self.dotted_ordinals and match[0].rstrip() == f"{digits}.":
            return False
        # "2.x" and "(2)x" are formulas.
        if not match[0].endswith(" ") and not (word and self.letter.match(rest)):
            return False
        listed = int(digits) == 1 and re.search(r"(?<![\w.,])2 ?[.)۔](?!\d) ?\S", rest)
        return not listed and int(digits) not in _YEARS

    def strip_labels(self, options: Sequence[str]) -> list[str]:
        matches = [match for option in options if (match := self.label.match(option)) and self._is_label(match)]
        if len(matches) < len(options) or tuple(self._fold(match["label"]) for match in matches) not in self.sequences:
            return list(options)
        rests = [match.string[match.end() :] for match in matches]
        # With no mark after them, labels could name things: "الف گروپ", "ب گروپ".
        if any(match["close"] == " " for match in matches) and len(set(rests)) < len(rests):
            return list(options)
        # Bare "(A)", "(B)", ... are the answers themselves.
        return rests if any(rests) else list(options)

    def _is_label(self, match: re.Match[str]) -> bool:
        label, close, rest = match["label"], match["close"], match.string[match.end() :]
        if close[-1] in ")]":
            # "(1)(2)" and "(a)²" are formulas.
            return bool(match["space"] or not match["open"] or not label.isascii() or not rest or rest[0].isalpha())
        if match["open"]:
            return False
        caseless = label.isalpha() and label.upper() == label.lower()
        if close == " ":
            # "A cell" and "В Москве" are words, and "بی سی" spells out Latin letters.
            return caseless and (len(label) == 1 or label in self.first_labels)
        if caseless:
            # "ا۔ب۔ج" is an abbreviation.
            return bool(match["space"]) or not re.match(r"\w{1,2}[.۔]", rest)
        if close[-1] in "-–:" or label.isdigit():
            if self.dotted_ordinals and close == ".":
                return False
            # "A - B", "a : b", "1 - 2 кг" and "1. 5".
            plain = re.match(r"[^\W\d_]{2}", rest) or (close == ":" and label.isupper())
            return bool(match["space"] and plain and not (label.isdigit() and close[-1] in "-–:"))
        # "A.D", and initials as in "А.Пушкин".
        return bool(
            match["space"] or not rest or (self.letter.match(rest) and (label.isascii() or not rest[0].isupper()))
        )

    def find_shifted_label(self, options: Sequence[str]) -> str | None:
        """The second option, if the labels start there, as when a parser invented a first one and lost the last."""
        rest = list(options[1:])
        return rest[0] if len(rest) > 2 and ")" in rest[0][:5] and self.strip_labels(rest) != rest else None
