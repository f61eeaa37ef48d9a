"""Decide which runs are options, and which are lists inside a stem, an explanation or a page of notes."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from pipeline.documents.bulleted_runs import BulletedRuns
from pipeline.documents.cues import QUESTION_MARKS, Cues
from pipeline.documents.key_lines import KeyLines
from pipeline.documents.label_tokens import LabelScanner
from pipeline.documents.labelled_runs import LabelledRuns
from pipeline.documents.lines import Link
from pipeline.documents.pieces import RULE, Piece
from pipeline.documents.runs import Choice, Kind, Run, has_odd_option
from pipeline.documents.starts import CLOSED, NAMED, StartReader

# How likely a list of each kind is to be options, where a document has several kinds.
WEIGHTS: dict[Kind, float] = {"tag": 2, "rule": 2, "capital": 1.1, "small": 1, "bullet": 0.8, "digit": 0.7}
# Lists of these kinds are options only with more evidence, unless the document's options are of that kind.
WEAK: tuple[Kind, ...] = ("bullet", "digit", "roman")
# In a bank, at least this share of the lists have one size.
REGULAR = 0.7


class RunChooser:
    """Finds the runs of options that have labels or signs, in one document."""

    def __init__(self, pieces: Sequence[Piece], starts: StartReader, key_lines: KeyLines, cues: Cues) -> None:
        self._pieces, self._starts, self._cues = pieces, starts, cues
        self._weights = list(map(starts.weigh, pieces))
        self._are_keys = list(map(key_lines.is_key, pieces))
        # No run goes past a key line, a rule, or a line such as "Question 7".
        self._stops = [
            weight >= NAMED or is_key or bool(RULE.fullmatch(piece.text))
            for weight, is_key, piece in zip(self._weights, self._are_keys, pieces, strict=True)
        ]

    def find(self, scanner: LabelScanner) -> list[Run]:
        """The runs that are options, in the order of the text."""
        signs = BulletedRuns(self._pieces, lambda at: self._stops[at] or self._weights[at] >= CLOSED)
        labels = LabelledRuns(self._pieces, scanner, self._stops, [weight >= NAMED for weight in self._weights])
        lettered, bulleted = labels.find_lettered(), signs.find_bulleted()
        # In "- a) one", the letter is the label. In a bank of "- one", a few options may open with an initial.
        is_bulleted = 0.7 * sum(map(len, bulleted)) > sum(map(len, lettered))
        surest = [run for run in lettered if not is_bulleted or (run.last - run.first > 2 and ")" in run.style)]
        taken = [False] * len(self._pieces)
        runs = _claim([*signs.find_tagged(), *signs.find_ruled(), *surest, *bulleted, *lettered], taken)
        for kind in ("digit", "roman"):
            runs += _claim(labels.find_counted(kind, taken), taken)
        runs += _claim(self._find_listed(), taken)
        runs.sort(key=lambda run: run.first)
        usual = self._find_usual_kind(runs)
        if usual is None:
            return [run for run in runs if self._has_key_line(run) and len(run) > 2]
        if usual == "bullet" and signs.question_sign:
            self._starts.question_sign = signs.question_sign
            self._weights = list(map(self._starts.weigh, self._pieces))
        return self._choose(runs, usual)

    def _find_listed(self) -> Iterator[Run]:
        """Automatic lists whose letters go on from the question before, as "e." to "h." do."""
        places = range(len(self._pieces))
        for level, group in groupby(places, key=lambda at: self._find_letter_level(self._pieces[at])):
            own = list(group)
            if level is not None and 3 < len(own) < 6:
                pieces = [self._pieces[at] for at in own]
                choices = [Choice([p.cut(-p.offset)], p.cut(0, -p.offset), p.line.label.strip("().")) for p in pieces]
                kind: Kind = "small" if choices[0].label.islower() else "capital"
                yield Run(kind, own[0], own[-1], choices, pieces[0].line.label[-1])

    def _find_letter_level(self, piece: Piece) -> int | None:
        return (
            piece.line.level
            if piece.offset < 0 and len(piece.line.label) > 1 and piece.line.label.strip("().").isalpha()
            else None
        )

    def _has_key_line(self, run: Run) -> bool:
        return any(self._are_keys[run.last + 1 : run.last + 3])

    def _find_usual_kind(self, runs: Iterable[Run]) -> Kind | None:
        """The kind of run that the document's options most likely are. None if it has only the lists of prose."""
        by_kind: dict[Kind, list[Run]] = defaultdict(list)
        for run in runs:
            by_kind[run.kind].append(run)
        scores = {
            kind: WEIGHTS.get(kind, 0.3) * sum(1 if len(run) > 2 else 0.5 for run in own)
            for kind, own in by_kind.items()
            if kind not in WEAK or self._look_like_options(own)
        }
        return max(scores, key=scores.__getitem__, default=None)

    def _look_like_options(self, runs: Sequence[Run]) -> bool:
        """Options are of one size, or have keys, or follow questions. The lists in a page of notes do not."""
        ((size, count),) = Counter(map(len, runs)).most_common(1)
        if count >= REGULAR * len(runs) and (size > 2 or len(runs) < 3):
            return True
        asked = sum(run.first > 0 and self._pieces[run.first - 1].text.endswith(QUESTION_MARKS) for run in runs)
        marked = sum(len({choice.mark for choice in run.choices}) > 1 or has_odd_option(run) for run in runs)
        return 2 * max(asked, marked, sum(map(self._has_key_line, runs))) > len(runs)

    def _choose(self, runs: Sequence[Run], usual: Kind) -> list[Run]:
        """Group the runs that nothing parts, such as statements and the options under them, and take one of each."""
        ends = [-1, *(run.last for run in runs)]
        gaps = [range(end + 1, run.first + bool(run.lead)) for end, run in zip(ends, runs, strict=False)]
        opened = [any(self._weights[at] >= CLOSED for at in gap) for gap in gaps]
        own = Counter(is_open for run, is_open in zip(runs, opened, strict=True) if run.kind == usual)
        is_numbered = own[True] > own[False]
        groups: list[tuple[list[Run], range, bool]] = []
        for run, gap, is_open in zip(runs, gaps, opened, strict=True):
            is_parted = not groups or is_open or any(self._stops[at] for at in gap)
            if is_parted or self._is_next_question(run, gap, groups[-1][0], usual, is_numbered=is_numbered):
                groups.append(([], gap, is_open))
            groups[-1][0].append(run)
        ((shape, _),) = Counter((run.style, len(run)) for run in runs if run.kind == usual).most_common(1)
        chosen: list[Run] = []
        for group, gap, is_open in groups:
            likely = [run for run in group if run.kind == usual or (run.kind != "bullet" and len(run) > 2)]
            # A list under options that look like all the others is part of something else.
            typical = [run for run in likely if run.kind == usual and (run.style, len(run)) == shape]
            run = (typical or likely or group)[-1]
            if chosen and not is_open and self._is_explained(group[0], gap, is_numbered=is_numbered):
                continue
            if run.kind not in (usual, "tag"):
                has_key = self._has_key_line(run) or has_odd_option(run)
                is_plain = run.kind not in WEAK and len(run) > 2 and (not is_numbered or usual == "tag")
                if not (is_open or is_plain or (has_key and not is_numbered)):
                    continue
                run.is_unusual = run.kind in WEAK and not has_key
            chosen.append(run)
        return chosen

    def _is_next_question(self, run: Run, gap: range, group: list[Run], usual: Kind, *, is_numbered: bool) -> bool:
        """Whether a run has a stem of its own, though no number or key line parts it from the runs before."""
        earlier, full = group[-1], [one for one in group[-3:] if one.kind in (usual, "tag")]
        is_again = any(one.kind == run.kind and (one.style == run.style or not is_numbered) for one in full)
        if all(self._pieces[at].link is Link.WRAPPED for at in gap):
            if is_again and len(run) > 2 < len(full[-1]) and full[-1].style == run.style:
                run.doubt = "it has two sets of options"
            return False
        if is_again or len(run) < 3 or (is_numbered and earlier.kind != "tag"):
            return is_again
        # Options of another kind may follow, if the first are plainly options too.
        is_strong = run.kind not in WEAK
        is_apart = is_strong and earlier.kind not in WEAK and any(self._pieces[at].is_apart for at in gap)
        return is_apart or has_odd_option(earlier) or (bool(full) and (is_strong or has_odd_option(run)))

    def _is_explained(self, run: Run, gap: range, *, is_numbered: bool) -> bool:
        """Whether a list is part of the explanation of the question before."""
        notes = [at for at in gap if self._are_keys[at] or self._cues.explanation.match(self._pieces[at].text)]
        if not notes or self._pieces[notes[-1]].text.endswith(QUESTION_MARKS):
            return False
        return notes[-1] == gap[-1] or (is_numbered and not self._are_keys[notes[-1]] and not has_odd_option(run))


def _claim(runs: Iterable[Run], taken: list[bool]) -> list[Run]:
    """The runs whose pieces no earlier run has."""
    free = []
    for run in runs:
        if not any(taken[run.first : run.last + 1]):
            taken[run.first : run.last + 1] = [True] * (run.last + 1 - run.first)
            free.append(run)
    return free
