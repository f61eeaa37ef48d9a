"""Find options that stand in one cell, with their labels: "Which?\\nA. one\\nB. two" or "A) one B) two"."""

from typing import NamedTuple

from normalization.grammar.key_spellings import KeyGrammar
from normalization.grammar.option_labels import LabelGrammar, PrintedLabel

# No question has more, and trying each would be slow.
MAX_LABELS = 100
FEWEST_OPTIONS = 3


class InlineOptions(NamedTuple):
    """The parts of one cell."""

    stem: str
    labels: list[str]
    options: list[str]
    # What a line such as "Answer: B" under the options says.
    key: str | None


class InlineReader:
    """Takes such cells apart."""

    def __init__(self, labels: LabelGrammar) -> None:
        self._labels, self._keys = labels, KeyGrammar(labels)

    def split(self, text: str) -> InlineOptions | None:
        """None unless the text ends with a whole run of labels. An earlier run is a list of statements."""
        found = [label for label in self._labels.find_all(text[:50_000]) if label.closer not in "-/"]
        if len(found) > MAX_LABELS:
            return None
        opening = [label for label in found if not text[: label.start].rpartition("\n")[2].strip()]
        # Labels that open lines are surer: "D. both A. and B." is one option.
        runs = [self._find_last_run(labels) for labels in (opening, found)]
        run = runs[1] if len(runs[1]) > len(runs[0]) and (len(runs[0]) < 4 or runs[1][0] != runs[0][0]) else runs[0]
        if len(run) < FEWEST_OPTIONS:
            return None
        ends = [*(label.start for label in run[1:]), len(text)]
        options = [f"{label.mark} {text[label.end : end]}".strip() for label, end in zip(run, ends, strict=True)]
        first, *later = options[-1].split("\n")
        keys = [self._keys.match_line(line, any_word=True) for line in later]
        end = next((place for place, key in enumerate(keys) if key is not None), len(later))
        options[-1] = "\n".join([first, *later[:end]]).strip()
        # A label that is left over shows a slip in the sequence.
        if any(
            label.style == run[0].style
            and label.start > run[0].start
            and label not in run
            and label.start < run[-1].end + len(options[-1])
            for label in opening
        ):
            return None
        return InlineOptions(
            text[: run[0].start].strip(), [label.name for label in run], options, next(iter(keys[end:]), None)
        )

    def _find_last_run(self, labels: list[PrintedLabel]) -> list[PrintedLabel]:
        best: list[PrintedLabel] = []
        for start, first in enumerate(labels):
            if 0 not in self._labels.alphabets.list_places(first.name):
                continue
            run = [first]
            for label in labels[start + 1 :]:
                names = [each.name for each in (*run, label)]
                if label.style[2] == first.style[2] and self._labels.alphabets.find_places(names) == list(
                    range(len(names))
                ):
                    run.append(label)
            is_inside = bool(best) and first.start < best[-1].start and len(run) < len(best)
            best = run if len(run) >= FEWEST_OPTIONS and not is_inside else best
        return best
