"""Let a model's reading of a page replace the questions that its text layer leaves in doubt.

The layer is exact, so whatever it gave beyond doubt stands. So does its key, which follows the option's label.
"""

from collections import defaultdict
from dataclasses import replace

from rapidfuzz import fuzz

from normalization.grammar.alphabets import NO_OPTION, Alphabets, fold_label
from pipeline.pages.assembly import PageQuestion
from schemas.ledger import Reason

# Two readings of a question that has no number are at least this alike, out of 100.
SAME_QUESTION = 60
# What the layer has made of a question that only a model could read.
DOUBTS = (Reason.NEEDS_OCR, Reason.UNREADABLE_QUESTION)


def settle_doubts(
    local: list[PageQuestion], model: list[PageQuestion], pages: set[int], alphabets: Alphabets
) -> list[PageQuestion]:
    """Both lists are a whole file's questions. On `pages`, `local` is from the layer and `model` from the image."""
    offered: dict[int, list[PageQuestion]] = defaultdict(list)
    for draft in model:
        if draft.text and not pages.isdisjoint(range(draft.page.page, draft.last_page + 1)):
            offered[draft.page.page].append(draft)
    settled = []
    for draft in local:
        reading = _take_reading(draft, offered[draft.page.page])
        is_doubtful = draft.reason in DOUBTS or (draft.needs_figure and not draft.reason)
        # A question from a scan may end on a page that has a layer.
        if reading and (is_doubtful or (draft.is_transcribed and not draft.reason)):
            place = {
                name: getattr(draft, name)
                for name in ("stretch", "from_top", "subject", "level", "heading", "shows_key")
            }
            marked = _move_marks(draft, reading, alphabets)
            settled.append(replace(reading, **place, marked=marked, key_evidence=draft.key_evidence))
            if NO_OPTION in marked:
                settled[-1].stop(Reason.UNCLEAR_KEY, "its key names none of the options that the model read")
        elif draft.page.page not in pages or not is_doubtful:
            settled.append(draft)
        elif draft.options:
            settled.append(replace(draft, reason=draft.reason and Reason.UNREADABLE_QUESTION))
    # What the layer missed altogether.
    stretches = {page: draft.stretch for draft in local for page in range(draft.page.page, draft.last_page + 1)}
    missed = (draft for page in pages for draft in offered[page] if not (draft.reason and draft.value is None))
    settled += [replace(draft, stretch=stretches.get(draft.page.page, 0)) for draft in missed]
    return sorted(settled, key=lambda draft: draft.page.page)


def _take_reading(draft: PageQuestion, offered: list[PageQuestion]) -> PageQuestion | None:
    """Remove the model's reading of this question from those of its page."""

    def compare(other: PageQuestion) -> float:
        return fuzz.ratio(*(" ".join([one.text, *(option.text for option in one.options)]) for one in (draft, other)))

    numbered = [other for other in offered if draft.value and other.value == draft.value]
    alike = (other for other in offered if None in (draft.value, other.value) and compare(other) >= SAME_QUESTION)
    if reading := max(numbered or alike, key=compare, default=None):
        offered.remove(reading)
    return reading


def _move_marks(draft: PageQuestion, reading: PageQuestion, alphabets: Alphabets) -> list[int]:
    old, new = (alphabets.find_shapes(fold_label(option.label) for option in one.options) for one in (draft, reading))
    if old == new or (len(old) == len(new) and not (all(old) and all(new))):
        return draft.marked
    return [
        new.index(old[place]) if place >= 0 and old[place] and old[place] in new else NO_OPTION
        for place in draft.marked
    ]
