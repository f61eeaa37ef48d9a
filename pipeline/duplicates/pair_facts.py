"""Compare two copies, and note the facts that the rules in judge.py decide by."""

from dataclasses import dataclass
from enum import StrEnum
from functools import partial

from rapidfuzz.distance import OSA

from normalization.matching.difference import find_difference
from normalization.matching.lexicon import Memo
from normalization.matching.senses import parse_text
from normalization.matching.spelling import Gap, have_other_vowels
from pipeline.duplicates.copies import PLAIN, ComparedCopy
from pipeline.duplicates.option_pairs import OptionMatcher
from schemas.profile import Profile

# A stem with this many words about its subject is unlikely to be asked twice with two meanings.
SPECIFIC = 3
# A stem that has been the stem of this many different questions is generic, whatever its words are.
GENERIC_USES = 6


class StemChange(StrEnum):
    """The most serious way in which two stems differ. It chooses the rule in `judge.TABLE`. Users see the value."""

    OTHER_QUESTION = "the stems differ in a number, a sign, a negation, an opposite, their language or most words"
    MISSING_VALUE = "one stem has a number or a sign that the other lacks"
    GENERIC_STEM = "the stems say nothing by themselves"
    SWAPPED_WORD = "the stems have one word in place of another"
    ADDED_WORDS = "one stem has added words"
    SMALL_CHANGE = "the stems differ in a short word's spelling, in case, in brackets or in word order"
    VAGUE_WORDS = "the stems differ only in vague words"
    SAME_WORDS = "the stems have the same words, apart from fillers, synonyms and spelling"


class AnswerMatch(StrEnum):
    """How two copies' answers compare. It chooses the branch of a rule in judge.py. Users see the value."""

    SAME = "the answers are the same"
    UNKNOWN = "an answer was not known"
    DIFFERENT = "the answers differ"


@dataclass(slots=True)
class PairFacts:
    """The facts about one pair."""

    gap: Gap
    # How many words about the subject both stems have. It is 0 for a generic stem.
    subject: int = 0
    # How many words only one stem has: those that matter, and the vague ones.
    extra: int = 0
    vague: int = 0
    # Each stem has a word that the other lacks. `reworded` counts vague words, and `swapped` does not.
    reworded: bool = False
    swapped: bool = False
    # Two short words were taken for spellings of one, and the stem is too short to confirm it.
    other_name: bool = False
    # The stems differ in nothing, or only in a letter that a long word has lost.
    only_lost_letters: bool = True
    # Both stems can be answered without their options, and have not been the stem of another question.
    stand_alone: bool = False
    # How many options both copies have, and how many were replaced. "None of these" and its like do not count.
    common: int = 0
    changed: int = 0
    # Both copies have a key, the stems differ in words, and the options are small numbers, which any two questions
    # about a count share.
    counting: bool = False
    answers: AnswerMatch = AnswerMatch.UNKNOWN
    # The answer is "all of these" or its like, which means something else beside other options.
    catch_all: bool = False
    # Each copy offers the other's answer as a wrong option, so one of the keys must be wrong.
    contradict: bool = False

    @property
    def change(self) -> StemChange:
        """The most serious way in which the stems differ, which chooses the rule for the pair."""
        if self.gap == Gap.CLASH or self.extra > self.subject + 2:
            return StemChange.OTHER_QUESTION
        if self.gap == Gap.ODD_VALUE:
            return StemChange.MISSING_VALUE
        if not self.subject:
            return StemChange.GENERIC_STEM
        if self.extra:
            return StemChange.SWAPPED_WORD if self.swapped else StemChange.ADDED_WORDS
        if self.gap == Gap.DOUBT:
            return StemChange.SMALL_CHANGE
        return StemChange.VAGUE_WORDS if self.vague else StemChange.SAME_WORDS

    @property
    def score(self) -> float:
        """How alike the copies are, from 0 to 1. It only orders pairs, and decides nothing."""
        stems = (self.subject + 1) / (self.subject + 1 + self.extra + self.swapped + (self.vague + self.gap) / 4)
        answers = 1 if self.answers is AnswerMatch.SAME else 0.5 if self.answers is AnswerMatch.UNKNOWN else 0
        return 0.5 * stems + 0.3 * self.common / (self.common + self.changed or 1) + 0.2 * answers

    def describe(self) -> str:
        """The facts in words, for `explain` and for `clean`."""
        shared = f"at least {self.common} of {self.common + self.changed}" if self.changed else "all"
        return f"{self.change}; {self.answers}; {shared} options are shared"


class PairComparer:
    """Works out the facts about pairs of copies. It remembers each text that it has parsed."""

    def __init__(self, profile: Profile) -> None:
        self.options = OptionMatcher(profile)
        self.lexicon = self.options.lexicon
        self.stems = Memo(partial(parse_text, lexicon=self.lexicon))

    def compare_stems(self, a: ComparedCopy, b: ComparedCopy, stem_uses: int) -> PairFacts:
        """The facts about the stems alone. `stem_uses` is how many earlier questions have b's stem."""
        if a.language != b.language and self._is_translation(a, b):
            return PairFacts(Gap.CLASH)
        first, second, lexicon = self.stems[a.question], self.stems[b.question], self.lexicon
        found = find_difference(first, second, lexicon)
        if found.gap == Gap.CLASH:
            return PairFacts(Gap.CLASH)
        has_keys = a.answer is not None and b.answer is not None
        subject = sum(map(lexicon.is_subject, found.shared))
        seen = PairFacts(found.gap, subject if stem_uses < GENERIC_USES else 0)
        seen.other_name, seen.only_lost_letters = found.other_name and subject <= SPECIFIC, found.only_lost_letters
        if found.only_a or found.only_b or seen.other_name:
            only_a, only_b = set(found.only_a) - lexicon.vague, set(found.only_b) - lexicon.vague
            seen.extra = len(only_a) + len(only_b)
            seen.vague = len(found.only_a) + len(found.only_b) - seen.extra
            seen.reworded, seen.swapped = bool(found.only_a and found.only_b), bool(only_a and only_b)
            seen.counting = has_keys and not seen.swapped and self.options.are_small_numbers(a)
            if any(map(str.isascii, only_a | only_b)):  # it may be a variable
                seen.gap = max(seen.gap, Gap.DOUBT)
        if seen.gap < Gap.DOUBT and have_other_vowels(a.question, b.question, lexicon):
            seen.gap, seen.only_lost_letters = Gap.DOUBT, False
        if has_keys and stem_uses <= 1 and seen.extra <= 1:
            seen.stand_alone = all(lexicon.stands_alone(stem.tokens, stem.senses) for stem in (first, second))
        return seen

    def add_options(self, seen: PairFacts, a: ComparedCopy, b: ComparedCopy, *, equal_only: bool = False) -> None:
        """Add the facts about the options and the answers. With `equal_only`, respelt options count as changed."""
        # Under a generic stem, options that are one letter apart may be all that tells two questions apart.
        pairs = self.options.pair_equal(a, b) if equal_only else self.options.pair_all(a, b, strictly=not seen.subject)
        seen.common = [a.kinds[at] for at in pairs].count(PLAIN)
        seen.changed = max(0, min(a.plain, b.plain) - seen.common)
        if a.answer is None or b.answer is None:
            seen.answers = AnswerMatch.UNKNOWN
        elif self.options.name_same_answer(a, b, pairs):
            seen.answers, seen.catch_all = AnswerMatch.SAME, PLAIN not in (a.kinds[a.answer], b.kinds[b.answer])
        else:
            seen.answers, seen.contradict = AnswerMatch.DIFFERENT, a.answer in pairs and b.answer in pairs.values()

    def _is_translation(self, a: ComparedCopy, b: ComparedCopy) -> bool:
        """Whether the stems are in two languages. A slip or two can make one language look like another."""
        sounds = (self.lexicon.sound_out(self.stems[copy.question].key) for copy in (a, b))
        return bool(a.language and b.language) and OSA.distance(*sounds) > 2
