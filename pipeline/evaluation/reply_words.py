"""The patterns by which a model's reply gives or denies an answer, made from a profile's word lists."""

import re
import unicodedata
from collections.abc import Iterable

from normalization.profiles.word_lists import ENGLISH, load_words
from normalization.rules import any_pattern
from schemas.profile import Profile
from schemas.tables import LETTERS

LETTER = f"[{LETTERS}]"
DASH = "[-\N{EN DASH}\N{EM DASH}]"
STOPS = ".,:;!)]\N{ARABIC FULL STOP}\N{ARABIC COMMA}。、।։።။"
STOP = f"[{re.escape(STOPS)}]"
# Python's \w leaves out the vowel signs of Indic scripts.
_IN_WORD = r"[\w\u0300-\u036f\u0900-\u0963\u0966-\u0dff]"


class ReplyWords:
    """Each pattern is described by an English example, and holds the words of all the profile's languages."""

    def __init__(self, profile: Profile) -> None:
        words = profile.words
        self._spaces = profile.text.spaces
        answers = (*words.answer, *(wording.answer for wording in profile.evaluation.prompts.values()))
        answer, option, choose = self._join(answers), self._join(words.option), self._join(words.choose)
        correct, wrong, because = self._join(words.correct), self._join(words.wrong), self._join(words.because)
        verb = self._join(words.linking)
        denial = self._join((*words.negations, *load_words(ENGLISH).negations, *words.wrong))
        # Words that add nothing around a letter: "(the answer) is option B", "B is the correct answer".
        phrases = (*words.linking, *words.correct, *words.option, *words.therefore, *answers, *words.choose)
        padding = self._join({word for phrase in phrases for word in phrase.split()})
        padded = rf"(?:[ '’]?{padding}){{0,6}}"
        clause_end = rf" ?(?:{STOP}|$|{because})"

        # "Answer" or "I choose". "Option" is matched only to be passed over, as in Chinese it starts with "choose".
        self.cue = re.compile(self._join((*answers, *words.choose, *words.option)))
        self.answer, self.choose, self.option = re.compile(answer), re.compile(choose), re.compile(option)
        self.verb, self.denial, self.reason = re.compile(verb), re.compile(denial), re.compile(f" ?{because}")
        # What makes "answer B" a statement: "answer is B", "correct answer B".
        self.stating = re.compile(f"{verb}|{correct}")
        self.only_padding = re.compile(f"{padded}{STOP}*")
        self.padding = re.compile(f"{padding}|:|{DASH}")
        # "B", then "is the one." or "because".
        self.closing = re.compile(rf"\)?{padded}{clause_end}")
        # "So option B is correct."
        self.verdict = re.compile(
            rf"(?:^|(?<={STOP}) ?)(?:{padding} ?){{0,4}}?\(?(?P<letter>{LETTER})\)?(?P<padding>{padded}){clause_end}",
            re.MULTILINE,
        )
        self.praise = re.compile(f"{correct}|{answer}|{choose}")
        # "A wrong (answer)", "do not (choose)".
        gap = r"(?: [^\s.,:;!]+)? ?" if self._spaces else rf"(?:(?!{STOP}).){{0,3}}"
        self.denial_before = re.compile(rf"{denial}{gap}\Z")
        # "(B) is not right", "(B): wrong".
        self.denial_after = re.compile(rf"\)?(?:(?!{STOP}|{because}).){{0,24}}?{denial}|(?:{STOP}| ?{DASH})+ ?{wrong}")
        # "A or B" and "A, C". Any short word counts, since a reply may be in any language.
        short_word = rf" (?!{because})(?:(?!{STOP})\S){{1,6}} "
        between = rf" ?[,/&\N{{ARABIC COMMA}}、] ?| ?{self._join(words.joiners)} ?|{short_word}"
        self.several = re.compile(rf"{LETTER}[)\]]?(?:{between})(?:{option} ?)?[(\[]?{LETTER}(?![A-Za-z0-9+])")

    def _join(self, phrases: Iterable[str]) -> str:
        """A pattern for any of the phrases as whole words, the longest first."""
        ordered = sorted(set(phrases), key=lambda phrase: (-len(phrase), phrase))
        touching = [phrase for phrase in ordered if self._may_touch(phrase)]
        apart = any_pattern(re.escape(phrase) for phrase in ordered if phrase not in touching)
        inside = _IN_WORD if self._spaces else "[a-z]"
        return f"(?i:{any_pattern(map(re.escape, touching))}|(?<!{inside}){apart}(?!{inside}))"

    def _may_touch(self, phrase: str) -> bool:
        """Whether other words may stand close up to it. Korean has spaces, but none before its particles."""
        return not phrase.isascii() and (not self._spaces or unicodedata.east_asian_width(phrase[0]) == "W")
