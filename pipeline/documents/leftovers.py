"""Take off the signs that a layout left on nearly every stem, on nearly every option, or on nearly every key.

They are bullets and marks in forms that no other step knows. One that stayed on the right option would give it away.
"""

import re
from collections import Counter
from collections.abc import Sequence

from normalization.grammar.option_labels import LabelGrammar, may_be_names
from pipeline.documents.drafts import Draft

# Signs that stand apart from the text. A formula's or a quotation's signs are not among them.
SIGNS = r"(?:[\[(] [\])]|[^\w\s\"'«»“”„‘’`$¿¡.…,;?!%°\ufffc\ufdd0]{1,5})"
OPENING, CLOSING = re.compile(rf"^{SIGNS}\s+(?=\S)"), re.compile(rf"(?<=\S)\s{{1,9}}{SIGNS}$")
NAME = re.compile(r"[^\W\d][\w ]{0,15}[:=]\s*(?=\S)")
FEWEST = 5
NEARLY_ALL = 0.9


def strip_leftovers(drafts: Sequence[Draft]) -> None:
    """Take such signs off."""
    stems = [draft.stem_text for draft in drafts]
    if sign := _find_common(OPENING, stems):
        for draft in drafts:
            draft.stem_text = _strip(OPENING, sign, draft.stem_text)
    _strip_names(drafts)
    every = [(draft, place) for draft in drafts for place in range(len(draft.options))]
    keyed = [(draft, place) for draft in drafts for one in draft.evidence[:1] for place in one.places]
    wrong = [(draft, place) for draft, place in every if draft.evidence and place not in draft.evidence[0].places]
    for pattern in (OPENING, CLOSING):
        for options in (every, keyed, wrong):
            if sign := _find_common(pattern, [draft.options[place] for draft, place in options]):
                for draft, place in options:
                    draft.options[place] = _strip(pattern, sign, draft.options[place])


def hold_initials(drafts: Sequence[Draft], grammar: LabelGrammar) -> None:
    """In "A) A. Pope, B) B. Jonson", cleaning would take the initials for labels. If many have two labels, they are."""
    named = [draft for draft in drafts if draft.labels and may_be_names(draft.options) and grammar.split(draft.options)]
    if named and sum(bool(grammar.split(draft.options)) for draft in drafts) < max(3, len(drafts) / 10):
        for draft in named:
            draft.hold("its options begin with initials or with second labels; write the names in full or delete these")


def _strip_names(drafts: Sequence[Draft]) -> None:
    """Each place may have a name that is no label, such as "option_a=" or "Choice2:"."""
    plain = [draft for draft in drafts if not draft.labels]
    for place in range(max((len(draft.options) for draft in plain), default=0)):
        found = [(draft, NAME.match(draft.options[place])) for draft in plain if place < len(draft.options)]
        names = Counter(match[0].strip() for _, match in found if match)
        for draft, match in found:
            if match and names[match[0].strip()] >= max(FEWEST, NEARLY_ALL * len(found)):
                draft.options[place] = draft.options[place][match.end() :]


def _find_common(pattern: re.Pattern[str], texts: Sequence[str]) -> str | None:
    ends = (text[:12] if pattern is OPENING else text[-20:] for text in texts[:500])
    counts = Counter(match[0].strip() for end in ends if (match := pattern.search(end)))
    return next((sign for sign, count in counts.items() if count >= max(FEWEST, NEARLY_ALL * len(texts[:500]))), None)


def _strip(pattern: re.Pattern[str], sign: str, text: str) -> str:
    return pattern.sub(lambda match: "" if match[0].strip() == sign else match[0], text, count=1)
