"""Take a written key apart, without looking at its question: "Ответ: B) Кения, D) Чад", "(b)", "AC" or "3.0"."""

import re
from collections.abc import Sequence

from normalization.grammar.alphabets import fold_label
from normalization.grammar.option_labels import LabelGrammar
from normalization.grammar.option_texts import MAX_CLEANED_CHARS, drop_invisible
from normalization.rules import any_pattern

# No list of labels is longer.
MAX_LIST_CHARS = 80
_SIGN = r"[:=.：\N{EN DASH}\N{EM DASH}-]"
_GAPS = r"\s,;/|&+()\[\]{}'\"«»“”*（）、，\N{ARABIC COMMA}"


class KeyGrammar:
    """Knows the ways in which keys are written."""

    def __init__(self, labels: LabelGrammar) -> None:
        self.labels, profile = labels, labels.profile
        words = profile.words
        answer = f"(?:the )?{_any_phrase(words.answer)}"
        noun = _any_phrase(words.list_columns("option"))
        linking = rf"(?: {_any_phrase(words.linking)}\b)?"
        # "OptionB" and "choice1" have a label, but "ответа" is one word.
        ended = r"(?:(?![^\W_])|(?-i:(?=[A-Z\d]\W*$)))"
        gap = rf"{linking}\s*(?:(?!-\d){_SIGN}|_)?\s*"
        self._lead = re.compile(rf"\s*(?:(?:{answer}|{noun}){ended}{gap}){{1,2}}", re.IGNORECASE)
        self._line = re.compile(rf"\s*+{answer}(?![^\W_]){linking}\s*(?P<sign>(?!-\d){_SIGN})?\s*", re.IGNORECASE)
        self._any_lead = re.compile(r"\s*+[^\W\d_]{2,20}+(?: [^\W\d_]{1,20}+){0,3} ?[:：]\s*")
        # "B нұсқасы", "C is the correct answer", and with no space after a number: "3번".
        closing = f"(?:{answer}|{noun}|{_any_phrase(words.correct)})"
        glued = rf"(?<=[\d①-⑨]){_any_phrase(words.option)}"
        self._tail = re.compile(rf"{linking}(?:[ -]{closing}|{glued}){{1,3}}[.!]?$", re.IGNORECASE)
        self._joiner = re.compile(_any_phrase(words.joiners), re.IGNORECASE)

    def match_line(self, line: str, *, any_word: bool = False) -> str | None:
        """The key in a line such as "Answer: B" or "Жауабы – печень". None if it is no such line.

        With `any_word`, any few words and a colon count, if labels follow: "Đáp án: B".
        """
        if (lead := self._line.match(line)) and (lead["sign"] or self.list_labels(line[lead.end() :])):
            return line[lead.end() :].strip()
        if any_word and (lead := self._any_lead.match(line)):
            rest = line[lead.end() :].strip()
            return rest if self.list_labels(rest) or self.labels.match(rest) else None
        return None

    def strip_lead(self, written: str) -> str:
        """A key without the words before it, such as "Correct answer: option"."""
        lead = self._lead.match(written) or self._any_lead.match(written)
        return written[lead.end() if lead else 0 :].strip()

    def list_labels(self, key: str, labels: Sequence[str] = ()) -> list[str]:
        """The folded labels or numbers that `key` consists of. `labels` are its question's own.

        "(b)" gives ["b"]. "A, C", "A and C" and "AC" give ["a", "c"]. Anything else gives [].
        """
        if len(key) > MAX_LIST_CHARS:
            return []
        bare = self._tail.sub("", drop_invisible(key).strip())
        if bare and bare.casefold() in labels:
            return [bare.casefold()]
        if number := re.fullmatch(r"\(?(\d{1,9})(?:\.0*|\))?", bare):
            return [str(int(number[1]))]
        alphabets = self.labels.alphabets
        if 1 < len(bare) < 6 and bare.isupper() and bare.isalpha():
            folded = list(map(fold_label, bare))
            for row in alphabets.sequences:
                if [letter for letter in row[:5] if letter in folded] == folded:
                    return folded
        if re.search(r"-\w|\w-|[²³¹⁰-₉]", bare):
            return []
        parts = list(map(fold_label, re.findall(f"[^{_GAPS}]+", bare)))
        parts = [part for at, part in enumerate(parts) if part and not (at and self._joiner.fullmatch(part))]
        if all(part.isdecimal() and len(part) < 3 for part in parts):
            return parts
        known = {*labels, *alphabets.known}
        return parts if all(known.intersection((part, *alphabets.find_shapes([part]))) for part in parts) else []

    def split_labelled(self, key: str) -> list[list[tuple[str, str]]]:
        """Each way to read `key` as labels with texts, the likeliest first.

        "B) Кения, D) Чад" is one label with a long text, or [("b", "Кения"), ("d", "Чад")].
        """
        first = self.labels.match(key, slips=True)
        if not first or first.end == len(key) or len(key) > MAX_CLEANED_CHARS:
            return []
        text = key[first.end :]
        readings = [[(first.name, text)]]
        if text[0] + text[-1] in ("()", "«»", '""', "“”"):
            readings.append([(first.name, text[1:-1])])
        later = [
            label for label in self.labels.find_all(key) if label.start >= first.end and label.style == first.style
        ]
        if later:
            ends = [label.start for label in later] + [len(key)]
            pieces = [(label.name, key[label.end : end]) for label, end in zip([first, *later], ends, strict=True)]
            readings.append([(name, self._drop_joiner(text)) for name, text in pieces])
        return readings

    def _drop_joiner(self, text: str) -> str:
        before, _, last = text.strip().rpartition(" ")
        return before if self._joiner.fullmatch(last) else text.strip()


def _any_phrase(phrases: Sequence[str]) -> str:
    return any_pattern(map(re.escape, sorted(set(phrases), key=lambda phrase: (-len(phrase), phrase))))
