"""Judge whether two copies are one question, two questions, or a pair for a person to decide.

The less the stems agree, the more the options and the answers must. Another number, sign or negation never
merges, and neither does a word swapped for another: that is how a template makes its next question.
"""

from dataclasses import dataclass
from enum import IntEnum
from functools import partial

from rapidfuzz.distance import OSA

from normalization.matching.difference import find_difference
from normalization.matching.lexicon import Memo
from normalization.matching.reading import read_text
from normalization.matching.spelling import Gap, have_other_vowels
from pipeline.duplicates.answers import OptionMatcher
from pipeline.duplicates.copies import PLAIN, Copy
from schemas.profile import Profile

# A stem with this many words about its subject is unlikely to be asked twice with two meanings.
SPECIFIC = 3
# However long the stems, no more words than this may be added to one that merges.
MOST_EXTRA = 3


class Verdict(IntEnum):
    APART = 0
    REVIEW = 1
    SAME = 2


APART, REVIEW, SAME = Verdict


@dataclass(slots=True)
class Evidence:
    gap: Gap
    # Counts of words: those about the subject that both stems have, those that only one has, and vague ones.
    subject: int
    extra: int = 0
    vague: int = 0
    # Each stem has a word that the other lacks: counting vague words, and not counting them.
    reworded: bool = False
    swapped: bool = False
    # Counts of options, catch-alls aside: those that both copies have, and those that were replaced.
    common: int = 0
    changed: int = 0
    # The options are small numbers, which any two counting questions share.
    counting: bool = False
    other_name: bool = False


class Judge:
    def __init__(self, profile: Profile) -> None:
        self.matcher = OptionMatcher(profile)
        self.lexicon = self.matcher.lexicon
        self._most_changed = profile.matching.changed_options
        self._stems = Memo(partial(read_text, lexicon=self.lexicon))

    def compare(self, a: Copy, b: Copy, *, crowded: bool = False) -> tuple[Verdict, float]:
        """The verdict, and a score from 0 to 1 by which to order pairs. A `crowded` stem has headed many questions."""
        if a.language != b.language and self._is_translation(a, b):
            return APART, 0
        seen = self._compare_stems(a.question, b.question)
        if seen.gap == Gap.CLASH or seen.extra > seen.subject + 2:
            return APART, 0
        if crowded:
            seen.subject = 0
        seen.counting = bool(seen.extra) and not seen.swapped and self.matcher.are_small_numbers(a)
        pairs = self.matcher.pair_equal(a, b)
        is_keyed = a.answer is not None and b.answer is not None
        plain = min(a.kinds.count(PLAIN), b.kinds.count(PLAIN))
        if len(pairs) < len(a.options):
            # Pairing respelt options is the slow part: skip it if even a perfect match could not help.
            seen.common = plain
            if not (_judge_same_answer(seen) if is_keyed else _judge_unkeyed(seen, self._most_changed)):
                return APART, 0
            # Where the stem says little, options that are a letter apart are what tells two questions apart.
            pairs = self.matcher.pair_all(a, b, strictly=not seen.subject)
        seen.common = [a.kinds[at] for at in pairs].count(PLAIN)
        seen.changed = max(0, plain - seen.common)
        if not is_keyed:
            verdict, agreement = _judge_unkeyed(seen, self._most_changed), 0.5
        elif self.matcher.name_same_answer(a, b, pairs):
            verdict, agreement = _judge_same_answer(seen), 1
        else:
            verdict, agreement = _judge_other_answer(seen, a.answer in pairs and b.answer in pairs.values()), 0
        stems = (seen.subject + 1) / (seen.subject + 1 + seen.extra + seen.swapped + (seen.vague + seen.gap) / 4)
        return verdict, 0.5 * stems + 0.3 * seen.common / (seen.common + seen.changed or 1) + 0.2 * agreement

    def name_stem(self, copy: Copy) -> str:
        return self._stems[copy.question].key

    def _is_translation(self, a: Copy, b: Copy) -> bool:
        """The fillers of two languages are no rewording. But a few slips can make one language look like another."""
        sounds = (self.lexicon.sound_out(self.name_stem(copy)) for copy in (a, b))
        return bool(a.language and b.language) and OSA.distance(*sounds) > 2

    def _compare_stems(self, a: str, b: str) -> Evidence:
        found = find_difference(self._stems[a], self._stems[b], self.lexicon)
        subject = sum(map(self.lexicon.is_subject, found.shared))
        seen = Evidence(found.gap, subject, other_name=found.other_name and subject <= SPECIFIC)
        if found.only_a or found.only_b:
            only_a, only_b = set(found.only_a) - self.lexicon.vague, set(found.only_b) - self.lexicon.vague
            seen.extra = len(only_a) + len(only_b)
            seen.vague = len(found.only_a) + len(found.only_b) - seen.extra
            seen.reworded, seen.swapped = bool(found.only_a and found.only_b), bool(only_a and only_b)
            if any(map(str.isascii, only_a | only_b)):  # it may be a variable
                seen.gap = max(seen.gap, Gap.DOUBT)
        # Until a profile lists its negations, any changed letter may be one.
        if seen.gap > Gap.NONE and not self.lexicon.rules.negations:
            seen.gap = max(seen.gap, Gap.DOUBT)
        if seen.gap < Gap.DOUBT and have_other_vowels(a, b, self.lexicon):
            seen.gap = Gap.DOUBT
        return seen


def _judge_same_answer(seen: Evidence) -> Verdict:
    if seen.gap == Gap.ODD_VALUE:
        return REVIEW if seen.common >= (4 if seen.swapped else 2) and seen.extra <= MOST_EXTRA else APART
    if seen.swapped:
        # Templates reuse a few options; all four and the answer are seldom chance.
        is_close = seen.common >= 2 and seen.subject >= max(2, seen.extra - 1) + (seen.changed > 1)
        return REVIEW if is_close or (seen.common >= 4 and seen.subject) else APART
    if not seen.subject:
        return _judge_generic(seen, most_changed=1)
    if not seen.extra:
        return SAME if seen.common >= 2 or (seen.subject >= 2 and seen.vague <= 2) else REVIEW
    support = seen.subject + (-2 if seen.counting else not seen.changed)
    # A short word spelt otherwise, with a word added, may be another title by the same author.
    if seen.common >= 2 and seen.extra <= min(MOST_EXTRA, support // 2) and not seen.other_name:
        return SAME
    return REVIEW if seen.common >= 2 or (seen.extra == 1 and seen.subject > SPECIFIC) else APART


def _judge_unkeyed(seen: Evidence, most_changed: int) -> Verdict:
    if seen.gap == Gap.ODD_VALUE:
        return REVIEW if not seen.changed and seen.extra + seen.reworded <= 1 else APART
    if not seen.subject:
        return _judge_generic(seen, most_changed=0)
    if seen.swapped:
        return REVIEW if not seen.changed and seen.extra == 2 and seen.subject >= SPECIFIC else APART
    # In a short stem the slip may be all of the subject: "the capital of Iceland", "the capital of Ireland".
    is_sure = seen.gap <= (Gap.SLIP if seen.subject >= SPECIFIC else Gap.SPELLING)
    if seen.extra == 1 and is_sure and seen.subject > SPECIFIC:
        return APART if seen.changed > 1 else REVIEW if seen.changed or seen.reworded else SAME
    if seen.extra:
        # One more word may narrow a short stem to another question: "the slope of an (exceptional) demand curve".
        return REVIEW if not seen.changed and seen.extra <= seen.subject else APART
    if seen.common < 2:
        return APART
    # Each liberty that the wording takes leaves less room for changed options.
    room = (2 if seen.subject > 1 else 0) - bool(seen.vague) - seen.reworded
    if is_sure and seen.changed <= min(most_changed, max(room, -seen.reworded)):
        return SAME
    return REVIEW if seen.changed + bool(seen.vague) + (not is_sure) <= 2 else APART


def _judge_other_answer(seen: Evidence, contradict: bool) -> Verdict:
    """SAME makes a conflict, which holds both copies; so the stems must leave no room for two meanings.

    Copies `contradict` if each offers the other's answer as a wrong one. Otherwise both may be right.
    """
    if seen.gap >= Gap.ODD_VALUE or seen.swapped or seen.extra > 1:
        return APART
    if not seen.subject:
        return _judge_generic(seen, most_changed=0) if contradict else APART
    if seen.extra or seen.vague or seen.gap == Gap.DOUBT:
        return REVIEW if seen.changed + seen.extra <= 1 and seen.subject >= 2 else APART
    if contradict and (seen.subject >= SPECIFIC or (seen.gap == Gap.NONE and seen.changed <= 1)):
        return SAME
    return REVIEW if seen.common >= 2 else APART


def _judge_generic(seen: Evidence, most_changed: int) -> Verdict:
    """Under a stem such as "Which is correct?", the options are the question."""
    if seen.changed > most_changed or seen.extra or not seen.common:
        return APART
    return SAME if seen.gap < Gap.DOUBT and not seen.vague else REVIEW
