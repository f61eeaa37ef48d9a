"""Say in a few sentences what layout and keys were found, so that a user can see a misreading at once."""

import re
from collections import Counter
from collections.abc import Sequence

from pipeline.documents.drafts import Draft
from pipeline.documents.results import FoundQuestion, Stretch
from pipeline.documents.runs import Run
from pipeline.util.terminal import phrase_count

SHOWN = 3
UNLABELLED = {
    "rule": "parted by rules",
    "plain": "with no labels",
    "cell": "in the cells of a row",
    "pointed": "found by a model",
}


def summarise(drafts: Sequence[Draft], questions: Sequence[FoundQuestion], stretches: Sequence[Stretch]) -> list[str]:
    """One sentence each on the questions, their options, their keys, and what was held."""
    if not drafts:
        return []
    starts = Counter(f'beginning like "{draft.start.form}"' if draft.start else "with no number" for draft in drafts)
    papers = f" in {drafts[-1].paper + 1} papers" if drafts[-1].paper else ""
    sizes = Counter(f"with {len(question.options)}" for question in questions)
    keys = Counter(
        f"from {_name_kind(q.key_evidence)}" if q.key_evidence else "with none" for q in questions if not q.doubt
    )
    sentences = [
        f"{phrase_count(len(drafts), 'question')}{papers}: {_list_counts(starts)}.",
        f"Options: {_list_counts(Counter(_describe(draft.run) for draft in drafts))}; {_list_counts(sizes)}.",
        f"Keys: {_list_counts(keys) or 'none'}.",
    ]
    held, unsettled = sum(bool(q.doubt) for q in questions), sum(stretch.unsettled for stretch in stretches)
    if held or unsettled:
        sentences.append(
            f"Held: {phrase_count(held, 'question')}, and {phrase_count(unsettled, 'piece')} of other text."
        )
    return sentences


def _describe(run: Run) -> str:
    if run.kind in UNLABELLED:
        return UNLABELLED[run.kind]
    label = run.choices[0].label
    shown = f"{run.style[:-1]}{label}{run.style[-1:]}" if label else run.style
    return f'beginning like "{shown}"'


def _name_kind(evidence: str) -> str:
    """The same words for all key lines, and for all lists."""
    kinds = re.sub(r'the key line "(?:(?!" and ).)*"', "a key line", evidence)
    return " and ".join(dict.fromkeys(re.sub(r"(?:,| at) \w+ \d+", "", kinds).split(" and ")))


def _list_counts(counts: Counter[str]) -> str:
    shown = [f"{count:,} {what}" for what, count in counts.most_common(SHOWN)]
    others = counts.total() - sum(count for _, count in counts.most_common(SHOWN))
    return ", ".join(shown + [f"{others:,} otherwise"] * bool(others))
