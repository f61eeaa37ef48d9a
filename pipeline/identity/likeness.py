"""Find the copy that an earlier copy has become, when its text is no longer the same."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain

from rapidfuzz import fuzz

from pipeline.identity.stripped import STOPS

WORD = re.compile(r"\w+")
TAG = re.compile(r"</?[A-Za-z]+ ?/?>")
# These bound the work for each copy, so that the whole search stays linear.
RARE_WORDS, MOST_SHARING, MOST_CANDIDATES = 8, 300, 8
# In percent. The stem of a row that keeps its id, or all of its options, may change more.
LEAST_LIKENESS, LEAST_LIKENESS_IN_PLACE, SAME_TEXT = 80, 60, 90


@dataclass(frozen=True, slots=True)
class CopyWording:
    """A copy's cleaned text. `place` is its row in the table that it comes from."""

    place: int
    id: str
    question: str
    options: list[str]
    # Whether another order of its options would change their meaning, as with "both A and B".
    depends_on_order: bool

    @property
    def words(self) -> set[str]:
        """Its words, and its lines and options whole, since a short question may consist of common words alone."""
        parts = [*self.question.splitlines(), *self.options]
        return {*WORD.findall(" ".join(parts).casefold()), *parts}


class WordingIndex:
    """Finds the few wordings that share the most rare words with another."""

    def __init__(self, wordings: Iterable[CopyWording]) -> None:
        self._by_id = {wording.id: wording for wording in wordings}
        self._by_word: dict[str, list[str]] = defaultdict(list)
        for wording in self._by_id.values():
            for word in wording.words:
                self._by_word[word].append(wording.id)

    def propose(self, old: CopyWording) -> list[CopyWording]:
        """Return the candidates: the row with the same id, and then the likeliest."""
        known = sorted((len(self._by_word[word]), word) for word in old.words if word in self._by_word)
        # A word that many rows have says little, and is only used if there is no better one.
        rare = [word for count, word in known[:RARE_WORDS] if count <= MOST_SHARING] or [word for _, word in known[:2]]
        shared = Counter(chain.from_iterable(self._by_word[word][:MOST_SHARING] for word in rare))
        ids = dict.fromkeys([old.id, *(id_ for id_, _ in shared.most_common(MOST_CANDIDATES))])
        return [self._by_id[id_] for id_ in ids if id_ in self._by_id]


def fold(text: str) -> str:
    """Return the text without case, tags or closing punctuation."""
    return TAG.sub("", text).casefold().strip(STOPS + " ")


def find_rewording(old: CopyWording, candidates: Sequence[CopyWording]) -> CopyWording | None:
    """Return the candidate that is most likely the old copy with a word or an option changed."""
    rated = [(likeness, -at) for at, new in enumerate(candidates) if (likeness := _rate_rewording(old, new))]
    return candidates[-max(rated)[1]] if rated else None


def _rate_rewording(old: CopyWording, new: CopyWording) -> float:
    """Score how likely `new` is a rewording of `old`. Zero means that it is another question.

    The options count too, because different questions of one source often have similar stems.
    """
    old_stem, stem, options = fold(old.question), fold(new.question), [*map(fold, new.options)]
    kept = sum(any(fuzz.ratio(option, other) >= SAME_TEXT for other in options) for option in map(fold, old.options))
    share, stems = kept / max(1, len(old.options)), fuzz.ratio(old_stem, stem)
    # A reader may have taken a long passage or heading from the stem.
    if share == 1 and (stem in old_stem or old_stem in stem):
        stems = max(stems, SAME_TEXT)
    if old.id == new.id:
        is_rewording = (share >= 0.5 and stems >= LEAST_LIKENESS_IN_PLACE) or old_stem == stem
    else:
        is_rewording = share >= 0.5 and stems >= (LEAST_LIKENESS_IN_PLACE if share == 1 else LEAST_LIKENESS)
    return is_rewording * (stems + 100 * share)
