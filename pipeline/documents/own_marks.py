"""Find a word or sign of the author's own that marks the right option, such as "[[OK]]" or "dung" after it."""

import re
from collections import Counter
from collections.abc import Sequence

from pipeline.documents.drafts import Draft, KeyEvidence

ENDS = {
    "after": re.compile(r"\s*(?:[(\[{<]+[^\s(\[{<]+[)\]}>]+|(?<=\s)\S+)$"),
    "before": re.compile(r"^(?:[(\[{<]+[^\s)\]}>]+[)\]}>]+|\S+(?=\s))\s*"),
}
MAX_MARK_CHARS = 30
FEWEST_QUESTIONS = 6
NEARLY_ALL = 0.8


def read_own_marks(drafts: Sequence[Draft]) -> None:
    """In a document with no other keys, take for one a word that opens or closes one option of nearly every question.

    The rest of those options must vary: "All of the above" may be in every question too.
    """
    if len(drafts) < FEWEST_QUESTIONS or 2 * sum(bool(draft.evidence) for draft in drafts) > len(drafts):
        return
    for side in ENDS:
        split = [[_split(option, side) for option in draft.options] for draft in drafts]
        counts = Counter(mark for options in split for mark, _ in options if mark)
        for mark, count in counts.most_common(3):
            places = [tuple(at for at, (own, _) in enumerate(options) if own == mark) for options in split]
            rests = {rest for options in split for own, rest in options if own == mark}
            singles = [own[0] for own in places if len(own) == 1]
            is_varied = len(rests) > count / 2 and len(set(singles)) > 2
            if len(singles) < NEARLY_ALL * len(drafts) or not is_varied:
                continue
            for draft, options, own in zip(drafts, split, places, strict=True):
                for place in own:
                    draft.options[place] = options[place][1]
                draft.evidence += [KeyEvidence(f'the mark "{mark}" {side} an option', own)] * bool(own)
            return


def _split(option: str, side: str) -> tuple[str, str]:
    """The word at one end of an option, and the rest."""
    start = max(len(option) - MAX_MARK_CHARS, 0) if side == "after" else 0
    match = ENDS[side].search(option, start, start + MAX_MARK_CHARS)
    rest = option[: match.start()] + option[match.end() :] if match else ""
    return (match[0].strip().casefold(), rest) if match and rest else ("", option)
