"""Find the numbers that a paper skips. Each may be a question that was lost."""

from collections.abc import Iterable, Iterator
from itertools import groupby, pairwise

from pipeline.pages.assembly import PageQuestion
from schemas.ledger import Reason

# A longer gap is more likely one misread number, and gets one row.
LONGEST_LISTED_GAP = 10


def find_gaps(drafts: Iterable[PageQuestion]) -> list[PageQuestion]:
    """A held question for each number that is skipped."""
    gaps = []
    for run in _split_runs(drafts):
        first = run[min(run)]
        for low, high in pairwise([0] * first.from_top + sorted(run)):
            skipped = range(low + 1, high)
            # A file may be the second part of a long bank.
            if low == 0 and len(skipped) > LONGEST_LISTED_GAP:
                continue
            cause = f"the numbering goes from {low} to {high}" if low else f"the numbering begins at {high}"
            for number in skipped if len(skipped) <= LONGEST_LISTED_GAP else skipped[:1]:
                gaps.append(
                    PageQuestion(run[high].page, 0, number=str(number), reason=Reason.MISSING_NUMBER, cause=cause)
                )
    return gaps


def _split_runs(drafts: Iterable[PageQuestion]) -> Iterator[dict[int, PageQuestion]]:
    """Questions by number, for each stretch in which the count does not begin again."""
    for _, stretch in groupby(drafts, key=lambda draft: draft.stretch):
        run: dict[int, PageQuestion] = {}
        last = 0
        for draft in stretch:
            if value := draft.value:
                # The same number twice in a row is a misprint, or the same question in a second language.
                if value != last and run and (value == 1 or value in run):
                    yield run
                    run = {}
                    draft.from_top = False
                run[value], last = draft, value
        if run:
            yield run
