"""Divide the text between two runs of options.

It may hold, in this order: the end of the last option, a key line, an explanation, text that is part of no question,
and the next stem. Where it is unclear to which a line belongs, the question is held.
"""

from collections import Counter
from collections.abc import Sequence

from pipeline.documents.cues import ENDS_STEM, Cues
from pipeline.documents.drafts import Draft
from pipeline.documents.endings import MAX_TITLE_CHARS, Endings
from pipeline.documents.key_lines import KeyLines
from pipeline.documents.lines import FIGURE, Link
from pipeline.documents.pieces import RULE, Piece
from pipeline.documents.runs import Run
from pipeline.documents.starts import CLOSED, Start, StartReader, choose_starts, follows

MAX_TITLE_LINES = 30


def list_gaps(pieces: Sequence[Piece], runs: Sequence[Run]) -> list[list[Piece]]:
    """The pieces before each run, and those after the last."""
    ends = [-1, *(run.last for run in runs)]
    gaps = [[*pieces[end + 1 : run.first], *filter(None, [run.lead])] for end, run in zip(ends, runs, strict=False)]
    return [*gaps, list(pieces[ends[-1] + 1 :])]


def find_starts(gaps: Sequence[list[Piece]], runs: Sequence[Run], reader: StartReader) -> list[Start | None]:
    """The line that starts the question of each run, if one shows it."""
    floors = _list_floors(gaps, runs)
    chosen = choose_starts([gap[floor:] for gap, floor in zip(gaps, floors, strict=False)], reader)
    return [start and start._replace(at=start.at + floor) for start, floor in zip(chosen, floors, strict=True)]


class GapDivider:
    """Makes a draft of each run, with the pieces around it."""

    def __init__(self, gaps: Sequence[list[Piece]], reader: StartReader, key_lines: KeyLines, cues: Cues) -> None:
        self._gaps, self._reader, self._key_lines = gaps, reader, key_lines
        reader.learn_sign(gaps)
        # "Answer 12: B" starts no question.
        reader.key_lines = {id(piece) for gap in gaps for piece in gap if key_lines.find(piece)}
        self._endings = Endings(gaps, reader, key_lines, cues)
        # If text follows the last key too, the paragraph after each key explains it, and is no stem.
        after_keys = [_list_paragraphs(gap, begin) for gap in gaps[1:] if (begin := self._skip_keys(gap))]
        are_long = 2 * sum(len(paragraphs) > 1 for paragraphs in after_keys) > len(gaps)
        self._is_explained = are_long and 0 < self._skip_keys(gaps[-1]) < len(gaps[-1])

    def divide(self, runs: Sequence[Run]) -> tuple[list[Draft], list[Piece]]:
        """The drafts, and the pieces after the last that are not its own."""
        gaps = self._gaps
        floors, starts = _list_floors(gaps, runs), find_starts(gaps, runs, self._reader)
        drafts = [Draft(run, start) for run, start in zip(runs, starts, strict=True)]
        for place, (gap, draft) in enumerate(zip(gaps, drafts, strict=False)):
            before = drafts[place - 1] if place else None
            begin = draft.start.at if draft.start else floors[place] or self._find_stem(gap, draft, before)
            draft.stem = _cut_stem(gap[begin:], draft)
            draft.above = self._endings.close(before, gap[:begin], draft) if before else gap[:begin]
            draft.first_line = (gap[begin] if begin < len(gap) else draft.run.choices[0].parts[0]).index
            if not draft.start and _is_header(draft.stem, draft.run) and before and before.start:
                draft.hold("its stem is only the header of a table")
            draft.key_before = gap[begin].mark if draft.start else ""
            if not draft.stem:
                draft.hold("its options have no question above them")
            if not draft.start and not floors[place]:
                _doubt_lost_number(before, draft, drafts[place + 1] if place + 1 < len(drafts) else None, gap)
        return drafts, self._endings.close(drafts[-1], gaps[-1], None) if drafts else gaps[-1]

    def _skip_keys(self, gap: Sequence[Piece]) -> int:
        """The place after the last key line or rule, or 0."""
        for at in range(len(gap) - 1, -1, -1):
            key = self._key_lines.find(gap[at])
            if key is not None or RULE.fullmatch(gap[at].text):
                at += 1 + (key == "" and at + 2 < len(gap))
                while at < len(gap) - 1 and gap[at].link is Link.WRAPPED and len(gap[at - 1].text) > 40:
                    at += 1
                return at
        return 0

    def _find_stem(self, gap: list[Piece], draft: Draft, before: Draft | None) -> int:
        """Where a stem with no number begins."""
        begin = self._skip_keys(gap)
        if not before:
            return self._skip_titles(gap, begin if begin < len(gap) else 0, is_first=True)
        if not begin and len(gap) > 1 and self._key_lines.may_be_key(gap[0]) and not gap[0].is_apart:
            begin = 1
        paragraphs = _list_paragraphs(gap, begin)
        breaks = [at for at in paragraphs if gap[at].is_apart]
        notes = [at for at in paragraphs[:-1] if self._endings.is_explanation(gap[at])]
        if notes or (self._is_explained and len(paragraphs) > 1):
            note = notes[-1] if notes else paragraphs[0]
            # The text of "Explanation:" is on the next line.
            later = [at for at in paragraphs if at > note][gap[note].text.endswith((":", "：")) :] or paragraphs[-1:]
            apart = [at for at in later if at in breaks]
            begin = (apart or later)[-1]
            if len(apart or later) > 1 and not self._endings.is_title(gap[(apart or later)[-2]], gap[-1]):
                draft.hold("it is unclear where the explanation above it ends")
        elif breaks and not any(piece.text.endswith(ENDS_STEM) for piece in gap[begin : breaks[0]]):
            begin = breaks[0]
        else:
            while begin < len(gap) - 1 and gap[begin].link is Link.WRAPPED and not gap[begin].text[0].isupper():
                begin += 1
        return self._skip_titles(gap, begin, is_first=False)

    def _skip_titles(self, gap: list[Piece], begin: int, *, is_first: bool) -> int:
        """The place where the stem begins, after any titles above it."""
        for at in _list_paragraphs(gap, begin + 1):
            if at - begin > MAX_TITLE_LINES:
                break
            title = gap[begin:at]
            is_asked = title[-1].text.endswith(ENDS_STEM) or self._reader.weigh(gap[at]) >= CLOSED
            opens_file = is_first and gap[at].is_apart and len(title[-1].text) <= MAX_TITLE_CHARS
            opens_file = opens_file and not any(piece.text.endswith(ENDS_STEM[:1]) for piece in title)
            if not is_asked and (opens_file or all(self._endings.is_title(piece, gap[-1]) for piece in title)):
                begin = at
        return begin


def _is_header(stem: Sequence[Piece], run: Run) -> bool:
    row = run.choices[0].parts[0].row
    return (
        bool(row)
        and len(stem) > 1
        and all(row and piece.row == (row[0], 0) != row and len(piece.text) < 20 for piece in stem)
    )


def _list_paragraphs(gap: Sequence[Piece], begin: int) -> list[int]:
    return [at for at in range(begin, len(gap)) if gap[at].link is not Link.WRAPPED]


def _doubt_lost_number(before: Draft | None, draft: Draft, after: Draft | None, gap: list[Piece]) -> None:
    """Hold a question that has no number while its neighbours have one, and the question before it if need be.

    Among numbered questions, options with no number may be a second list in the question before.
    """
    if before and gap and not draft.stem:
        before.hold("it is unclear where it ends")
    is_parted = not before or before.below or (draft.stem and draft.stem[0].is_apart)
    if before and before.start and (after is None or after.start) and before.run.kind != "tag":
        is_inside = follows(before.start, after.start if after else None) and not before.below
        if is_inside or not is_parted:
            before.hold("it has two sets of options, or the next question has lost its number")
            draft.hold("it has options but no number")
    elif not before and after and after.number and draft.stem and draft.stem[0].is_printed:
        draft.hold("it has options but no number")


def _list_floors(gaps: Sequence[list[Piece]], runs: Sequence[Run]) -> list[int]:
    return [_find_floor(gap, run, before) for gap, run, before in zip(gaps, runs, [None, *runs], strict=False)]


def _find_floor(gap: Sequence[Piece], run: Run, before: Run | None) -> int:
    """Where a question's own table begins, or its own row in a table that has a question to each. Otherwise 0."""
    row, last = run.choices[0].parts[0].row, before and before.choices[-1].parts[0].row
    if not row or row == last:
        return 0
    if row == run.choices[-1].parts[0].row and (own := [at for at, piece in enumerate(gap) if piece.row == row]):
        return own[0]
    own = [at for at, piece in enumerate(gap) if piece.row and piece.row[0] == row[0]]
    # A table may be divided in the middle of a stem, and then its first row lacks the first column.
    is_whole = bool(own) and gap[own[0]].line.cell == (row[0], 0, 0)
    return own[0] if is_whole and not (last and last[0] == row[0]) and len(gap[-1].text) > 10 else 0


def _cut_stem(pieces: list[Piece], draft: Draft) -> list[Piece]:
    """The stem without its number. In a table's row, it is one cell: the others hold codes and topics."""
    if draft.start:
        pieces = [pieces[0].cut(draft.start.end), *pieces[1:]]
    pieces = [piece for piece in pieces if piece.text]
    first = draft.run.choices[0].parts[0]
    if first.row and pieces and all(piece.row == first.row for piece in pieces):
        sizes = Counter[object]()
        for piece in pieces:
            sizes[piece.line.cell] += len(piece.text)
        cell = first.line.cell if first.line.cell in sizes else max(sizes, key=sizes.__getitem__)
        return [piece for piece in pieces if piece.line.cell == cell or FIGURE in piece.text]
    return pieces
