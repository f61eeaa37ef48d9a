"""Judge whether two copies are one question, two questions, or a pair for a person to decide.

The less the stems agree, the more the options and the answers must. Another number, sign or negation never merges.
"""

from enum import IntEnum

from normalization.matching.difference import Difference, Gap, find_difference
from normalization.matching.lexicon import Memo
from pipeline.duplicates.answers import OptionMatcher
from pipeline.duplicates.copies import PLAIN, Copy
from schemas.profile import Profile


class Verdict(IntEnum):
    APART = 0
    REVIEW = 1
    SAME = 2


class Judge:
    def __init__(self, profile: Profile) -> None:
        self.matcher = OptionMatcher(profile)
        self.lexicon = self.matcher.lexicon
        self._stems = Memo(self.lexicon.cut)

    def compare(self, a: Copy, b: Copy, keyed: Copy | None) -> tuple[Verdict, float]:
        """The verdict, and a score from 0 to 1. `keyed` is `a`, or an exact copy of it that has a key."""
        a = keyed or a
        stems = find_difference(self._stems[a.question], self._stems[b.question], self.lexicon)
        shared, extra = len(stems.shared), len(stems.only_a) + len(stems.only_b)
        if stems.gap == Gap.CLASH or extra > shared + 1:
            return Verdict.APART, 0
        pairs = self.matcher.align(a, b)
        agree = None if a.answer is None or b.answer is None else self.matcher.name_same_answer(a, b, pairs)
        common = sum(a.kinds[at] == PLAIN for at in pairs)
        changed = min(a.kinds.count(PLAIN), b.kinds.count(PLAIN)) - common
        generic = self.lexicon.generic.issuperset(stems.shared)
        score = 0.6 * (shared + 1) / (shared + extra + 1 + stems.gap / 4) + 0.3 * common / max(1, common + changed)
        return _decide(stems, generic, common, changed, agree), round(score + 0.1 * bool(agree), 4)


def _decide(stems: Difference, generic: bool, common: int, changed: int, agree: bool | None) -> Verdict:
    shared, extra = len(stems.shared), len(stems.only_a) + len(stems.only_b)
    swapped = bool(stems.only_a and stems.only_b)
    if generic:
        if stems.gap <= Gap.SPELLING and not extra and (not changed or (agree and changed == 1)):
            return Verdict.SAME
        return Verdict.REVIEW if not changed and agree is not False else Verdict.APART
    if stems.gap == Gap.ODD_VALUE:
        return Verdict.REVIEW if agree is not False and not changed and extra <= 2 else Verdict.APART
    if agree:
        if not extra or (not swapped and common >= 2 and extra <= shared / 2 + 1):
            return Verdict.SAME
        return Verdict.REVIEW if common >= 2 else Verdict.APART
    if not extra and stems.gap <= Gap.SPELLING and changed <= (1 if agree is None else 0):
        return Verdict.SAME
    if not extra and common >= 2:
        return Verdict.REVIEW
    if agree is None and changed <= 1 and extra <= (1 if changed else 3) and extra < shared:
        return Verdict.REVIEW
    return Verdict.APART
