"""Give prose its language's marks, and leave the punctuation of formulas, code, numbers and English alone."""

import re

from normalization.arabic import MARKS
from normalization.blanks import make_blank_rule
from normalization.formulas import mask_notation
from normalization.quotes import make_doubling_rule, make_opener_rule
from normalization.rules import Rule, any_letter, any_of, any_pattern
from schemas.text import TextRules

_QUOTES = "\"'“”‘’«»"
_ENGLISH_START = re.compile(r"(?:\(?\w{1,4}[.)] )?[A-Z][a-z']* [A-Za-z]")
_ASIDE = re.compile(r"\([^()]*\)")
# How much of the text before a mark is read to judge it.
_REACH = 80


def list_punctuation_rules(text: TextRules) -> list[Rule]:
    """The rules for a language's blanks, quotes and marks, in the order in which they run."""
    rules = [make_blank_rule(text), make_doubling_rule(text)]
    # Hebrew writes one quote inside an abbreviation, and Chinese opens a quotation without a space before it.
    if text.spaces and not text.cautious:
        rules.append(make_opener_rule(text))
    prose = _Prose(text)
    if text.question_mark != "?":
        rules.append(Rule("question_mark", r"\?", prose.fix_question_marks))
    if text.comma != ",":
        near = f"[ {_QUOTES})_]*"
        rules.append(Rule("comma", f"{prose.letter}{near},|,{near}{prose.letter}", prose.fix_commas))
    if prose.marks:
        rules.append(Rule("space_before_mark", f" {any_of(prose.marks)}", prose.fix_spaces))
    return rules


def _is_mentioned(text: str, at: int) -> bool:
    """Whether the mark at `at` is what the question is about, as in: what is "؟" called?"""
    before, after = text[max(at - 2, 0) : at], text[at + 1 : at + 3]
    if before[-1:] == after[:1] == " ":
        before, after = before[:-1], after[1:]
    return before.endswith((*_QUOTES, "(", "[")) and after.startswith((*_QUOTES, ")", "]"))


class _Prose:
    def __init__(self, rules: TextRules) -> None:
        self.rules = rules
        self.marks = [mark for mark in (rules.question_mark, rules.comma, rules.full_stop) if not mark.isascii()]
        self.letter = letter = any_letter(rules.letters and rules.letters + MARKS + "\ufdfa\ufdfb")
        self.english_word = re.compile(rf"(?i)\b{any_pattern(rules.foreign_words)}\b")
        self.word = re.compile(f"{letter}+")
        closing = f"[ {_QUOTES}_!]*"
        self.ends_own = re.compile(f"{letter}{closing}(?:\\([^()]*\\){closing})?\\)?\\Z")
        # One term or number at the end of a sentence does not make it English.
        self.ends_term = re.compile(f"{letter}:? [{_QUOTES}]?[A-Za-z0-9][\\w.%-]*{closing}\\Z")
        self.own_before = re.compile(f"{letter}(?: ?____)? ?\\Z")
        self.own_after = re.compile(f" ?{letter}")
        self.quoted_before = re.compile(f"{letter}[{_QUOTES})]+ ?\\Z")
        self.quoted_after = re.compile(f" ?[{_QUOTES}]+{letter}")
        self.spaced = re.compile(f" (?={any_of(self.marks)})")

    def is_english(self, text: str) -> bool:
        """An English sentence may quote a few words: "Who wrote بانگ درا?"."""
        if not _ENGLISH_START.match(text) or not self.english_word.search(text):
            return False
        bare = _ASIDE.sub("", text)
        return len(self.word.findall(bare)) <= len(re.findall("[A-Za-z]+", bare))

    def fix_question_marks(self, text: str) -> str:
        if "?" not in text or self.is_english(text):
            return text
        masked = mask_notation(text)

        def fix(marks: re.Match[str]) -> str:
            start, end = marks.span()
            before, last = masked[max(start - _REACH, 0) : start], masked[end : end + 1] in ("", "\n")
            # Set apart in mid-sentence, it is an operator or a wildcard.
            if masked[start] == "$" or _is_mentioned(text, start) or (before.endswith(" ") and not last):
                return marks[0]
            own = self.ends_own.search(before) or (last and self.ends_term.search(before))
            return self.rules.question_mark * len(marks[0]) if own else marks[0]

        return re.sub(r"\?+", fix, text)

    def fix_commas(self, text: str) -> str:
        if "," not in text or self.is_english(text):
            return text
        masked = mask_notation(text)

        def fix(comma: re.Match[str]) -> str:
            start, end = comma.span()
            before = masked[max(start - 8, 0) : start]
            own = (
                self.own_before.search(before)
                or self.own_after.match(masked, end)
                or (self.quoted_before.search(before) and self.quoted_after.match(masked, end))
            )
            return self.rules.comma if own and masked[start] == "," and not _is_mentioned(text, start) else ","

        return re.sub(",", fix, text)

    def fix_spaces(self, text: str) -> str:
        def fix(space: re.Match[str]) -> str:
            at = space.start()
            # In "x = ؟" and "2، 4، ؟" the mark is the unknown.
            before = text[at - 1 : at]
            unknown = before in "=+×÷→≈,\n " or before in self.marks
            return " " if unknown or _is_mentioned(text, at + 1) else ""

        return self.spaced.sub(fix, text)
