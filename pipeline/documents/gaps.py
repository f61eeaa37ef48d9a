"""Divide the text between two runs of options.

It may hold, in this order: the end of the last option, a key line, an explanation, text that is part of no question,
and the next stem. Where it is unclear to which a line belongs, the question is held.
"""

import re
from collections import Counter
from collections.abc import Sequence

from pipeline.documents.cues import ENDS_STEM, HAS_WORD, Cues
from pipeline.documents.drafts import Draft, Evidence
from pipeline.documents.key_lines import KeyLines
from pipeline.documents.lines import DAMAGE, FIGURE, Link
from pipeline.documents.pieces import RULE, Piece, list_styles
from pipeline.documents.runs import Run
from pipeline.documents.starts import CLOSED, Start, StartReader, choose_starts, follows

UNCLEAR_END = "it is unclear where its last option ends"
MAX_TITLE_CHARS = 120
# Text that was saved from a page breaks its lines at about this length, or later.
WRAPPED_CHARS = 60
# In points, how far the later lines of an option may stand to the right of its label.
MAX_HANGING = 36
UNFINISHED = (",", "-", "–", "(", "/", "=", "+", "，", "、")
TAGGED_LINE = re.compile(r"\W{0,3}([^\W\d][^:：]{1,25})[:：]")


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

    def __init__(self, reader: StartReader, key_lines: KeyLines, cues: Cues) -> None:
        self._reader, self._key_lines, self._cues = reader, key_lines, cues
        self._closing_tags: set[str] = set()

    def divide(self, gaps: Sequence[list[Piece]], runs: Sequence[Run]) -> tuple[list[Draft], list[Piece]]:
        """The drafts, and the pieces after the last that are not its own."""
        floors, starts = _list_floors(gaps, runs), find_starts(gaps, runs, self._reader)
        drafts = [Draft(run, start) for run, start in zip(runs, starts, strict=True)]
        # A line such as "Note: …" that follows the last question too closes questions, and does not open them.
        tags = Counter(tag for gap in gaps[1:] for tag in set(map(_read_tag, gap)))
        self._closing_tags = {tag for tag in map(_read_tag, gaps[-1]) if tag and 2 * tags[tag] > len(runs)}
        self._closing_tags -= set(map(_read_tag, gaps[0]))
        for place, (gap, draft) in enumerate(zip(gaps, drafts, strict=False)):
            before = drafts[place - 1] if place else None
            if draft.start:
                begin = draft.start.at
            else:
                begin = floors[place] or self._find_stem(gap, before, starts[max(place - 1, 0) : place + 2])
            draft.stem = _cut_stem(gap[begin:], draft)
            draft.above = self._close(before, gap[:begin], draft) if before else gap[:begin]
            draft.first_line = (gap[begin] if begin < len(gap) else draft.run.choices[0].parts[0]).index
            if not draft.start:
                self._doubt_lost_number(before, draft, drafts[place + 1] if place + 1 < len(drafts) else None, gap)
        return drafts, self._close(drafts[-1], gaps[-1], None) if drafts else gaps[-1]

    def _find_stem(self, gap: list[Piece], before: Draft | None, around: Sequence[Start | None]) -> int:
        """Where a stem with no number begins."""
        ends = [at for at, piece in enumerate(gap) if RULE.fullmatch(piece.text) or self._key_lines.is_key(piece)]
        begin = ends[-1] + 1 if ends and (before or RULE.fullmatch(gap[ends[-1]].text)) else 0
        if begin and begin < len(gap) - 1 and self._cues.bare_answer.fullmatch(gap[begin - 1].text):
            begin += 1
        if before and not begin and len(gap) > 1 and self._key_lines.may_be_key(gap[0]) and not gap[0].is_apart:
            begin = 1
        if before:
            breaks = [at for at in range(begin, len(gap)) if gap[at].is_apart]
            explained = [at for at in range(begin, len(gap) - 1) if self._is_explanation(gap[at])]
            if explained:
                last = max(at for at in range(len(gap)) if gap[at].link is not Link.WRAPPED or at == explained[-1] + 1)
                begin = next((at for at in breaks if at > explained[-1] + self._is_bare(gap[explained[-1]])), last)
            elif breaks and not gap[begin].text.endswith(ENDS_STEM):
                begin = breaks[0]
            else:
                while (
                    begin < len(gap) - 1
                    and _continues(gap[begin])
                    and not gap[begin - 1 * bool(begin)].text.endswith("?")
                ):
                    begin += 1
        # Titles stand apart from the stem under them.
        for at in range(begin + 1, len(gap)):
            title = gap[begin:at]
            if gap[at].link is Link.WRAPPED or len(title) > 30:
                continue
            is_asked = title[-1].text.endswith(ENDS_STEM) or self._reader.weigh(gap[at]) >= CLOSED
            is_first = not before and gap[at].is_apart and len(title[-1].text) <= MAX_TITLE_CHARS
            if not is_asked and (is_first or all(self._is_title(piece, gap[-1]) for piece in title)):
                begin = at
        return begin

    def _is_bare(self, piece: Piece) -> bool:
        return piece.text.endswith((":", "："))

    def _is_explanation(self, piece: Piece) -> bool:
        return bool(self._cues.explanation.match(piece.text)) or _read_tag(piece) in self._closing_tags

    def _is_title(self, piece: Piece, usual: Piece) -> bool:
        """Whether a line is set as a title is, beside a `usual` line of the text."""
        if len(piece.text) > MAX_TITLE_CHARS or not HAS_WORD.search(piece.text) or DAMAGE in piece.text:
            return False
        if piece.link is Link.HEADING and usual.link is not Link.HEADING:
            return True
        is_named = self._cues.section.match(piece.text) or self._cues.variant.fullmatch(piece.text)
        return bool(is_named) and not piece.text.endswith(("?", "؟", "？"))

    def _close(self, draft: Draft, rest: list[Piece], following: Draft | None) -> list[Piece]:
        """Give a question the pieces after its options that are its own. The others are returned."""
        parts = draft.run.choices[-1].parts
        cell = parts[-1].line.cell
        if not parts[-1].text and rest and not RULE.fullmatch(rest[0].text) and not self._key_lines.is_key(rest[0]):
            parts.append(rest.pop(0))
            cell = parts[-1].line.cell
        foreign = next((at for at, piece in enumerate(rest) if self._is_foreign(piece)), len(rest))
        ends = (at for at in range(foreign) if self._key_lines.is_key(rest[at]) or self._is_explanation(rest[at]))
        end = next(ends, None)
        taken = 0
        while taken < (foreign if end is None else end) and rest[taken].line.cell == cell:
            if not self._is_part(rest[taken], draft, is_closed=end is not None):
                break
            parts.append(rest[taken])
            taken += 1
        if end is not None:
            between = [piece for piece in rest[taken:end] if piece.line.cell == cell or not cell]
            if any(piece.text.endswith(("?", "؟", "？")) for piece in between):
                # The key is that of a question without options.
                end = None
            elif any(piece.text != FIGURE for piece in between):
                draft.hold(UNCLEAR_END)
        stop = taken
        if end is None and taken < foreign and self._key_lines.may_be_key(rest[taken]):
            draft.hints.append(Evidence(f'the line "{rest[taken].text[:40]}"', (), is_typed=True))
            stop += 1
        elif end is not None:
            stop = self._find_end_of_explanation(rest, end, foreign)
        elif cell and not (following and following.run.choices[0].parts[0].row == cell[:2]):
            stop += sum(piece.row == cell[:2] for piece in rest[taken:])
        elif (
            taken < foreign and rest[taken].line.cell == cell and not self._begins_anew(rest[taken:], parts, following)
        ):
            draft.hold(UNCLEAR_END)
        draft.below = rest[taken:stop]
        draft.needs_figure = any(piece.text == FIGURE for piece in rest[taken : end or 0])
        while stop < len(rest) and RULE.fullmatch(rest[stop].text):
            stop += 1
        self._key_lines.split_off(draft)
        draft.last_line = (rest[stop - 1] if stop else parts[-1]).index
        return rest[stop:]

    def _is_foreign(self, piece: Piece) -> bool:
        """Whether a piece begins something that is not this question's, such as a question without options."""
        if RULE.fullmatch(piece.text):
            return True
        return piece.link is not Link.WRAPPED and self._reader.weigh(piece) >= CLOSED

    def _is_part(self, piece: Piece, draft: Draft, *, is_closed: bool) -> bool:
        """Whether a piece continues the last option. `is_closed` says that a key line follows."""
        last = draft.run.choices[-1].parts[-1]
        if not last.text or piece.link is Link.WRAPPED:
            return not last.text or not self._cues.variant.fullmatch(piece.text)
        if draft.run.kind in ("plain", "cell") or piece.text == FIGURE:
            return False
        if piece.link is Link.HEADING or (piece.is_apart and not (piece.text[0].islower() and len(last.text) > 30)):
            return False
        if self._is_title(piece, last) or self._key_lines.may_be_key(piece):
            return False
        is_cut = last.text.endswith(UNFINISHED) or (piece.line.unit == "line" and len(last.text) > WRAPPED_CHARS)
        *others, own = draft.run.choices
        broken = sum(any(p.link is not Link.WRAPPED for p in c.parts[1 + (not c.parts[0].text) :]) for c in others)
        is_hanging = piece.is_printed and 3 < piece.line.indent - own.parts[0].line.indent < MAX_HANGING
        return is_closed or is_cut or piece.text[0].islower() or is_hanging or broken > piece.is_printed

    def _begins_anew(self, rest: list[Piece], parts: list[Piece], following: Draft | None) -> bool:
        """Whether the text under a last option is plainly no part of it."""
        piece = rest[0]
        if self._cues.passage.search(piece.text) or self._is_title(piece, parts[-1]):
            return True
        if self._key_lines.may_be_key(piece) or self._cues.key_heading.match(piece.text):
            return True
        if not HAS_WORD.search(piece.text):
            return not piece.is_printed and piece.is_apart and piece.text != FIGURE
        is_bolder = "bold" in list_styles([piece]) - list_styles(parts)
        is_new_page = piece.is_printed and piece.line.number != parts[-1].line.number
        ends_paper = following is None or following.number == "1"
        return piece.is_apart or is_bolder or (is_new_page and ends_paper)

    def _find_end_of_explanation(self, rest: list[Piece], end: int, foreign: int) -> int:
        """What follows a key line explains it, as far as a title. Without such a word, only to the next gap."""
        is_explained = False
        for at in range(end, len(rest)):
            piece = rest[at]
            is_new = self._is_title(piece, rest[end]) or self._cues.passage.search(piece.text[:80])
            if at > end and is_new and not self._is_explanation(piece) and piece.link is not Link.WRAPPED:
                return at
            is_explained = is_explained or self._is_explanation(piece)
            if piece.row and piece.row == rest[end].row:
                continue
            is_value = at == end + 1 and self._cues.bare_answer.fullmatch(rest[end].text)
            is_apart = piece.is_apart and at > end and not (is_explained or is_value or self._key_lines.is_key(piece))
            if (at >= foreign and not is_value) or is_apart or (piece.text == FIGURE and not is_explained):
                return at
        return len(rest)

    def _doubt_lost_number(self, before: Draft | None, draft: Draft, after: Draft | None, gap: list[Piece]) -> None:
        """Among numbered questions, options with no number may be a second list in the question before."""
        if not draft.stem:
            draft.hold("its options have no question above them")
            if before and gap:
                before.hold("it is unclear where it ends")
        is_parted = not before or before.below or (draft.stem and draft.stem[0].is_apart)
        if before and before.start and (after is None or after.start) and before.run.kind != "tag":
            is_inside = follows(before.start, after and after.start) and not before.below
            if is_inside or not is_parted:
                before.hold("it has two sets of options, or the next question has lost its number")
                draft.hold("it has options but no number")
        elif not before and after and after.number and draft.stem and draft.stem[0].is_printed:
            draft.hold("it has options but no number")


def _list_floors(gaps: Sequence[list[Piece]], runs: Sequence[Run]) -> list[int]:
    return [_find_floor(gap, run, before) for gap, run, before in zip(gaps, runs, [None, *runs], strict=False)]


def _find_floor(gap: Sequence[Piece], run: Run, before: Run | None) -> int:
    """Where a question's row begins, in a table that has a question to each row. Otherwise 0."""
    row = run.choices[0].parts[0].row
    if not row or row != run.choices[-1].parts[0].row or (before and before.choices[-1].parts[0].row == row):
        return 0
    own = [at for at, piece in enumerate(gap) if piece.row == row]
    return own[0] if own else 0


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


def _continues(piece: Piece) -> bool:
    return piece.link is Link.WRAPPED and not piece.text[0].isupper()


def _read_tag(piece: Piece) -> str | None:
    match = TAGGED_LINE.match(piece.text)
    return match[1].casefold() if match and piece.link is not Link.WRAPPED else None
