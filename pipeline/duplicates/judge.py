"""Decide whether two copies merge, go to review, or stay apart.

The rules are those of docs/reference/duplicates.md. `TABLE` has one rule for each way in which the stems can differ.
A rule has three branches: the answers are the same, one is unknown, or they differ. The more the stems differ, the
more options the copies must share. `PairFacts` in pair_facts.py explains each fact that the rules use.

Copies with different answers merge only to be held as a conflict, so their stems must leave no room for two meanings.
"""

from collections.abc import Callable
from enum import IntEnum
from typing import NamedTuple

from normalization.matching.spelling import Gap
from pipeline.duplicates.copies import ComparedCopy
from pipeline.duplicates.pair_facts import SPECIFIC, AnswerMatch, PairComparer, PairFacts, StemChange
from schemas.profile import Profile

# However long the stems are, copies do not merge if more words than this were added.
MOST_EXTRA = 3


class Verdict(IntEnum):
    """What becomes of a pair."""

    APART = 0
    REVIEW = 1
    MERGE = 2


class Judgement(NamedTuple):
    """The verdict on a pair, with its score and the reason for a merge."""

    verdict: Verdict
    # How alike the copies are, from 0 to 1.
    score: float = 0
    # For a merge: the row and the column of the table, in words.
    rule: str | None = None


APART, REVIEW, MERGE = Verdict
SAME, UNKNOWN, DIFFERENT = AnswerMatch
# A rule takes the pair's facts, and how many options the profile lets differ while an answer is unknown.
Rule = Callable[[PairFacts, int], Verdict]


def _decide(*, merge: object = False, review: object) -> Verdict:
    return MERGE if merge else REVIEW if review else APART


def _judge_same_words(seen: PairFacts, may_change: int) -> Verdict:
    if seen.answers is SAME:
        return _decide(merge=seen.common >= 2 or _is_one_fact(seen), review=True)
    if seen.answers is UNKNOWN:
        is_sure, room = _is_spelling_sure(seen), 2 if seen.subject > 1 else 0
        return _decide(
            merge=seen.common >= 2 and is_sure and seen.changed <= min(may_change, room),
            review=seen.common >= 2 and seen.changed <= (2 if is_sure else 1),
        )
    is_certain = seen.subject >= SPECIFIC or (seen.gap == Gap.NONE and seen.changed <= 1)
    return _decide(merge=seen.contradict and is_certain, review=seen.common >= 2)


def _judge_vague_words(seen: PairFacts, may_change: int) -> Verdict:
    if seen.answers is SAME:
        return _decide(merge=seen.common >= 2 or _is_one_fact(seen), review=True)
    if seen.answers is UNKNOWN:
        is_sure, room = _is_spelling_sure(seen), (1 if seen.subject > 1 else 0) - seen.reworded
        return _decide(
            merge=seen.common >= 2 and is_sure and seen.changed <= min(may_change, room),
            review=seen.common >= 2 and seen.changed <= (1 if is_sure else 0),
        )
    return _decide(review=seen.changed <= 1 and seen.subject >= 2)


def _judge_small_change(seen: PairFacts, may_change: int) -> Verdict:
    if seen.answers is SAME:
        # In one template, two short names may well have the same count, so that does not confirm a respelling.
        is_chance = seen.other_name and seen.counting and not seen.vague
        return _decide(merge=(seen.common >= 2 or _is_one_fact(seen)) and not is_chance, review=True)
    if seen.answers is UNKNOWN:
        return _decide(review=seen.common >= 2 and seen.changed <= (0 if seen.vague else 1))
    return _decide(review=seen.changed <= 1 and seen.subject >= 2)


def _judge_added_words(seen: PairFacts, may_change: int) -> Verdict:
    if seen.answers is SAME:
        # Each added word needs two shared ones. Shared options add to that, unless they are small numbers.
        support = seen.subject + (-2 if seen.counting else not seen.changed)
        is_supported = seen.common >= 2 and seen.extra <= min(MOST_EXTRA, support // 2)
        return _decide(
            # A short word spelt otherwise, with a word added, may be another title by the same author.
            merge=(is_supported or _is_one_fact(seen)) and not seen.other_name,
            review=seen.common >= 2 or (seen.extra == 1 and seen.subject > SPECIFIC),
        )
    if seen.answers is UNKNOWN:
        # One more word may narrow a short stem to another question: "the slope of an (exceptional) demand curve".
        if seen.extra == 1 and seen.subject > SPECIFIC and _is_spelling_sure(seen):
            return _decide(merge=not seen.changed and not seen.reworded, review=seen.changed <= 1)
        return _decide(review=not seen.changed and seen.extra <= seen.subject)
    return _decide(review=seen.extra == 1 and not seen.changed and seen.subject >= 2)


def _judge_swapped_word(seen: PairFacts, may_change: int) -> Verdict:
    """Never merge. Different questions often differ in just one word: "capital of Peru", "capital of Chad"."""
    if seen.answers is SAME:
        is_close = seen.common >= 2 and seen.subject >= max(2, seen.extra - 1) + (seen.changed > 1)
        return _decide(review=is_close or seen.common >= 4)
    if seen.answers is UNKNOWN:
        return _decide(review=not seen.changed and seen.extra == 2 and seen.subject >= SPECIFIC)
    return APART


def _judge_generic_stem(seen: PairFacts, may_change: int) -> Verdict:
    """Under a stem such as "Which is correct?", the options are the question."""
    if seen.extra or not seen.common or (seen.answers is DIFFERENT and not seen.contradict):
        return APART
    share_options = seen.changed <= (1 if seen.answers is SAME else 0)
    return _decide(merge=share_options and seen.gap < Gap.DOUBT and not seen.vague, review=share_options)


def _judge_missing_value(seen: PairFacts, may_change: int) -> Verdict:
    if seen.answers is SAME:
        return _decide(review=seen.common >= (4 if seen.swapped else 2) and seen.extra <= MOST_EXTRA)
    if seen.answers is UNKNOWN:
        return _decide(review=not seen.changed and seen.extra + seen.reworded <= 1)
    return APART


TABLE: dict[StemChange, Rule] = {
    StemChange.SAME_WORDS: _judge_same_words,
    StemChange.VAGUE_WORDS: _judge_vague_words,
    StemChange.SMALL_CHANGE: _judge_small_change,
    StemChange.ADDED_WORDS: _judge_added_words,
    StemChange.SWAPPED_WORD: _judge_swapped_word,
    StemChange.GENERIC_STEM: _judge_generic_stem,
    StemChange.MISSING_VALUE: _judge_missing_value,
    StemChange.OTHER_QUESTION: lambda seen, may_change: APART,
}


def _is_one_fact(seen: PairFacts) -> bool:
    """Whether copies with the same answer are one question whatever their wrong options are."""
    if seen.catch_all or seen.vague > 2:
        return False
    if seen.extra:
        # One added word needs two shared words, and one more for each further reason to doubt.
        doubts = seen.counting + seen.reworded + (seen.gap >= Gap.SLIP) + (seen.gap == Gap.DOUBT)
        return seen.extra == 1 and seen.stand_alone and seen.subject >= 2 + doubts
    # "How many kinds of X?" and "How many parts of X?" differ only in vague words, and may both be 2.
    return seen.subject >= 2 or (seen.stand_alone and _is_spelling_sure(seen) and not seen.counting)


def _is_spelling_sure(seen: PairFacts) -> bool:
    """Whether a difference in spelling is harmless. In a short stem it may not be: "Iceland" and "Ireland"."""
    return seen.gap <= (Gap.SLIP if seen.subject >= SPECIFIC else Gap.SPELLING)


def _is_sure_without_lists(seen: PairFacts) -> bool:
    """Whether a pair may merge in a language that has no word lists, where any unknown word may be a negation."""
    if seen.extra or seen.vague or not seen.only_lost_letters:
        return False
    if seen.answers is SAME:
        return seen.changed <= 1 or (seen.stand_alone and seen.gap == Gap.NONE and not seen.catch_all)
    return seen.gap == Gap.NONE and not seen.changed


class Judge:
    """Applies the table to pairs of copies."""

    def __init__(self, profile: Profile) -> None:
        self.reader = PairComparer(profile)
        self._may_change = profile.matching.changed_options

    def compare(self, a: ComparedCopy, b: ComparedCopy, stem_uses: int = 0, least: Verdict = REVIEW) -> Judgement:
        """Judge a pair. `stem_uses` is how many earlier questions have b's stem.

        To save time, a pair whose stems show that it cannot reach the verdict `least` is called APART.
        """
        seen = self.reader.compare_stems(a, b, stem_uses)
        # Pairing respelt options is slow, so first ask whether even the best possible options would be too little.
        seen.common = min(a.plain, b.plain)
        seen.answers = UNKNOWN if a.answer is None or b.answer is None else SAME
        rule = TABLE[seen.change]
        if rule(seen, self._may_change) < least:
            return Judgement(APART)
        # Then ask whether the options that are equal letter for letter are enough already.
        self.reader.add_options(seen, a, b, equal_only=True)
        verdict = self._apply(rule, seen)
        if seen.answers is DIFFERENT or (seen.changed and verdict != MERGE):
            self.reader.add_options(seen, a, b)
            verdict = self._apply(rule, seen)
        return Judgement(verdict, seen.score, seen.describe() if verdict == MERGE else None)

    def compare_rewording(self, a: ComparedCopy, b: ComparedCopy) -> Judgement:
        """Judge two copies with keys that share rare wording: REVIEW, unless their answers or stems rule it out."""
        seen = self.reader.compare_stems(a, b, 0)
        if seen.gap == Gap.CLASH or not seen.subject:
            return Judgement(APART)
        self.reader.add_options(seen, a, b)
        # For review, "60" and "60%" are near enough.
        letters = {"".join(filter(str.isalnum, copy.options[copy.answer or 0])) for copy in (a, b)}
        return Judgement(_decide(review=seen.answers is SAME or (len(letters) == 1 and any(letters))), seen.score)

    def _apply(self, rule: Rule, seen: PairFacts) -> Verdict:
        verdict = rule(seen, self._may_change)
        if verdict == MERGE and not (self.reader.lexicon.has_word_lists or _is_sure_without_lists(seen)):
            return REVIEW
        return verdict
