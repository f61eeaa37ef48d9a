"""Find a word or sign of the author's own that marks the right option, such as "[[OK]]" or "dung" after it."""

import re
from collections import Counter
from collections.abc import Sequence

from pipeline.documents.drafts import Draft, KeyEvidence

ENDS = {
    "after": re.compile(r"\s*(?:[(\[{<]+[^\s(\[{<]+[)\]}>]+|[|;=]\s*\w+|(?<=\s)[^\s|;=]+)$"),
    "before": re.compile(r"^(?:[(\[{<]+[^\s)\]}>]+[)\]}>]+|\S+(?=\s))\s*"),
}
LAST_LETTER = re.compile(r"(?:(?:\t|\s\s)\s*[^\W\d]+[.:]\s?|\s+)[(\[]?([^\W\d_])[)\]]?$")
MAX_MARK_CHARS = 30
FEWEST_QUESTIONS = 6
NEARLY_ALL = 0.8


def read_own_marks(drafts: Sequence[Draft]) -> None:
    """In a document with no other keys, take for one a word that opens or closes one option of nearly every question.

    The rest of those options must vary: "All of the above" may be in every question too.
    """
    if len(drafts) < FEWEST_QUESTIONS or 2 * sum(bool(draft.evidence) for draft in drafts) > len(drafts):
        return
    if _read_last_letters(drafts):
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
            # A word of the text also stands in stems, and inside options.
            texts = (text for draft in drafts for text in (draft.stem_text, *draft.options))
            if sum(text.casefold().split().count(mark) for text in texts) > 1.2 * count:
                continue
            # The wrong options may have a mark of their own, such as "|false".
            wrong = {other for other, times in counts.items() if times >= NEARLY_ALL * (counts.total() - count) > count}
            for draft, options, own in zip(drafts, split, places, strict=True):
                draft.options = [
                    rest if end in (mark, *wrong) else whole
                    for (end, rest), whole in zip(options, draft.options, strict=True)
                ]
                draft.evidence += [KeyEvidence(f'the mark "{mark}" {side} an option', own)] * bool(own)
            return


def _read_last_letters(drafts: Sequence[Draft]) -> bool:
    """The key may close the line of the last option, as in "D) Chad   B" or "D) Chad   Ans. B"."""
    found = []
    for draft in drafts:
        match = LAST_LETTER.search(draft.options[-1], max(len(draft.options[-1]) - MAX_MARK_CHARS, 1))
        labels = [label.upper() for label in draft.labels]
        if match and match[1] in labels and not LAST_LETTER.search(draft.options[0][-MAX_MARK_CHARS:]):
            found.append((draft, match.start(), labels.index(match[1])))
    if len(found) < NEARLY_ALL * len(drafts) or len({place for *_, place in found}) < 3:
        return False
    for draft, end, place in found:
        draft.options[-1] = draft.options[-1][:end]
        draft.evidence.append(KeyEvidence("a letter after the last option", (place,)))
    return True


def _split(option: str, side: str) -> tuple[str, str]:
    """The word at one end of an option, and the rest."""
    start = max(len(option) - MAX_MARK_CHARS, 0) if side == "after" else 0
    match = ENDS[side].search(option, start, start + MAX_MARK_CHARS)
    rest = option[: match.start()] + option[match.end() :] if match else ""
    return (match[0].strip().casefold(), rest) if match and rest else ("", option)
