"""Decide which runs are options, and which are lists inside a stem, an explanation or the instructions."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence

from pipeline.documents.bulleted_runs import BulletedRuns
from pipeline.documents.cues import Cues
from pipeline.documents.label_tokens import LabelScanner
from pipeline.documents.labelled_runs import LabelledRuns
from pipeline.documents.lines import Link
from pipeline.documents.pieces import RULE, Piece
from pipeline.documents.runs import Kind, Run, has_odd_option
from pipeline.documents.starts import CLOSED, NAMED, StartReader

# How likely a list of each kind is to be options, where a document has several kinds.
WEIGHTS: dict[Kind, float] = {
    "tag": 2,
    "rule": 2,
    "capital": 1.1,
    "small": 1,
    "bullet": 0.8,
    "digit": 0.7,
    "roman": 0.3,
}
# Lists of these kinds are options only with more evidence, unless the document's options are of that kind.
WEAK: tuple[Kind, ...] = ("bullet", "digit", "roman")


def find_runs(
    pieces: Sequence[Piece],
    scanner: LabelScanner,
    starts: StartReader,
    is_key_line: Callable[[Piece], bool],
    cues: Cues,
) -> list[Run]:
    """The runs of options that have labels or signs, in the order of the text."""
    weights = [starts.weigh(piece) for piece in pieces]
    are_keys = [is_key_line(piece) for piece in pieces]
    are_rules = [bool(RULE.fullmatch(piece.text)) and piece.text[0] != "$" for piece in pieces]
    stops = [weight >= NAMED or key or rule for weight, key, rule in zip(weights, are_keys, are_rules, strict=True)]
    signs = BulletedRuns(pieces, lambda at: stops[at] or weights[at] >= CLOSED)
    labels = LabelledRuns(pieces, scanner, stops, [weight >= NAMED for weight in weights])
    lettered, bulleted = labels.find_lettered(), signs.find_bulleted()
    is_bulleted = 0.7 * _count_full(bulleted) > _count_full(lettered)
    taken = [False] * len(pieces)
    runs = _claim([*signs.find_tagged(), *signs.find_ruled()], taken)
    runs += _claim([*bulleted, *lettered] if is_bulleted else [*lettered, *bulleted], taken)
    for kind in ("digit", "roman"):
        runs += _claim(labels.find_counted(kind, taken), taken)
    runs.sort(key=lambda run: run.first)
    usual = find_usual_kind(runs)
    if usual == "bullet" and signs.question_sign:
        starts.question_sign = signs.question_sign
        weights = [starts.weigh(piece) for piece in pieces]
    return _choose(runs, usual, pieces, [weight >= CLOSED for weight in weights], stops, are_keys, cues)


def find_usual_kind(runs: Iterable[Run]) -> Kind | None:
    """The kind of run that a document's options most likely are."""
    scores: dict[Kind, float] = {}
    for run in runs:
        scores[run.kind] = scores.get(run.kind, 0) + WEIGHTS.get(run.kind, 1) * (1 if len(run) > 2 else 0.5)
    return max(scores, key=scores.__getitem__, default=None)


def _count_full(runs: Iterable[Run]) -> int:
    return sum(len(run) for run in runs)


def _claim(runs: Iterable[Run], taken: list[bool]) -> list[Run]:
    """The runs whose pieces no earlier run has."""
    free = []
    for run in runs:
        if not any(taken[run.first : run.last + 1]):
            taken[run.first : run.last + 1] = [True] * (run.last + 1 - run.first)
            free.append(run)
    return free


def _choose(
    runs: Sequence[Run],
    usual: Kind | None,
    pieces: Sequence[Piece],
    are_starts: Sequence[bool],
    stops: Sequence[bool],
    are_keys: Sequence[bool],
    cues: Cues,
) -> list[Run]:
    """Group the runs that nothing parts, such as statements and the options under them. The last is the options."""
    ends = [-1, *(run.last for run in runs)]
    gaps = [range(end + 1, run.first + bool(run.lead)) for end, run in zip(ends, runs, strict=False)]
    opened = [any(are_starts[at] for at in gap) for gap in gaps]
    own = Counter(is_open for run, is_open in zip(runs, opened, strict=True) if run.kind == usual)
    is_numbered = own[True] > own[False]
    groups: list[list[int]] = []
    for place, (run, gap) in enumerate(zip(runs, gaps, strict=True)):
        is_new = not place or opened[place] or any(stops[at] for at in gap)
        if not is_new:
            full = [runs[at] for at in groups[-1][-3:] if runs[at].kind == usual or runs[at].kind == "tag"]
            has_stem = any(pieces[at].link is not Link.WRAPPED for at in gap)
            is_again = any(one.kind == run.kind and (one.style == run.style or not is_numbered) for one in full)
            earlier = runs[place - 1]
            # Options of another kind follow where a stem stands between, and the first are plainly options too.
            is_other = (not is_numbered or earlier.kind == "tag") and len(run) > 2
            is_other &= (
                (bool(full) and (run.kind not in WEAK or has_odd_option(run)))
                or has_odd_option(earlier)
                or (earlier.kind not in WEAK and run.kind not in WEAK and any(pieces[at].is_apart for at in gap))
            )
            is_new = has_stem and (is_again or is_other)
            if is_again and not has_stem and len(run) > 2 < len(full[-1]) and full[-1].style == run.style:
                run.doubt = "it has two sets of options"
        if is_new:
            groups.append([])
        groups[-1].append(place)

    def is_explained(place: int) -> bool:
        """Whether a list is part of the explanation of the question before."""
        notes = [at for at in gaps[place] if are_keys[at] or cues.explanation.match(pieces[at].text)]
        if not place or opened[place] or not notes or pieces[notes[-1]].text[-1] == "?":
            return False
        is_worded = not are_keys[notes[-1]]
        return notes[-1] == gaps[place][-1] or (is_numbered and is_worded and not has_odd_option(runs[place]))

    shapes = Counter((run.style, len(run)) for run in runs if run.kind == usual)
    chosen, shape = [], max(shapes, key=shapes.__getitem__, default=None)
    for group in groups:
        likely = [at for at in group if runs[at].kind == usual or (runs[at].kind != "bullet" and len(runs[at]) > 2)]
        # A list under options that look like all the others is part of something else.
        typical = [at for at in likely if runs[at].kind == usual and (runs[at].style, len(runs[at])) == shape]
        place = (typical or likely or group)[-1]
        run, after = runs[place], range(runs[place].last + 1, min(runs[place].last + 3, len(pieces)))
        has_key = any(are_keys[at] for at in after) or has_odd_option(run)
        if is_explained(group[0]):
            continue
        if run.kind != usual and run.kind != "tag":
            has_start = opened[group[0]] or (
                run.kind not in WEAK and len(run) > 2 and (not is_numbered or usual == "tag")
            )
            if not (has_start or (has_key and not is_numbered)):
                continue
            run.is_unusual = run.kind in WEAK and not has_key
        chosen.append(run)
    return chosen
