"""Find where a question ends: the rest of its last option, its key line and its explanation."""

import re
from collections import Counter
from collections.abc import Sequence

from pipeline.documents.cues import HAS_WORD, QUESTION_MARKS, Cues
from pipeline.documents.drafts import Draft, KeyEvidence
from pipeline.documents.key_lines import KeyLines
from pipeline.documents.lines import DAMAGE, FIGURE, Link
from pipeline.documents.pieces import RULE, Piece, list_styles
from pipeline.documents.runs import Run
from pipeline.documents.starts import CLOSED, StartReader

UNCLEAR_END = "it is unclear where its last option ends"
MAX_TITLE_CHARS = 120
# Text that was saved from a page breaks its lines at about this length, or later.
WRAPPED_CHARS = 60
# In points, how far the later lines of an option may stand to the right of its label.
MAX_HANGING = 36
FEWEST_NOTES = 4
# "LESSON 11", in any language.
COUNTED = re.compile(r"[^\W\d]{4,} (?:[^\W\d]+ )?\d{1,3}\.?")
UNFINISHED = (",", "-", "–", "(", "/", "=", "+", "，", "、")
TAGGED_LINE = re.compile(r"\W{0,3}([^\W\d][^:：]{1,25})[:：]")


class Endings:
    """Closes the questions of one document. `gaps` are the pieces before each run of options, and after the last."""

    def __init__(self, gaps: Sequence[Sequence[Piece]], reader: StartReader, key_lines: KeyLines, cues: Cues) -> None:
        self._reader, self._key_lines, self._cues = reader, key_lines, cues
        # A line such as "Note: …" or "View answer" that follows the last question too closes questions.
        forms = Counter(form for gap in gaps[1:] for form in set(map(_describe, gap)))
        last, first = set(map(_describe, gaps[-1])), set(map(_describe, gaps[0]))
        self._closing = {form for form in last - first if form and forms[form] >= max(2, len(gaps) / 2)}

        # Where most questions have a paragraph between their options and the next number, it explains them.
        notes = [gap[0] for gap in gaps[1:] if gap and self._may_be_note(gap[0])]
        numbered = sum(bool(gap) and self._may_be_note(gap[0]) and any(map(self._is_foreign, gap)) for gap in gaps[1:])
        self._notes = set(map(id, notes)) if numbered >= max(FEWEST_NOTES, 0.6 * len(gaps)) else set()

    def _may_be_note(self, piece: Piece) -> bool:
        is_sentence = len(piece.text) > WRAPPED_CHARS / 2 and not piece.text[0].islower()
        is_own = piece.link in (Link.NEW_LINE, Link.APART) and not self._is_foreign(piece)
        return is_sentence and is_own and not self._key_lines.is_key(piece)

    def is_explanation(self, piece: Piece) -> bool:
        """Whether a line opens an explanation, or any other note that follows each question."""
        if id(piece) in self._notes:
            return True
        return bool(self._cues.explanation.match(piece.text) or (self._closing and _describe(piece) in self._closing))

    def is_title(self, piece: Piece, usual: Piece) -> bool:
        """Whether a line is set as a title is, beside a `usual` line of the text."""
        if len(piece.text) > MAX_TITLE_CHARS or DAMAGE in piece.text:
            return False
        if not HAS_WORD.search(piece.text):
            return bool(self._cues.variant.fullmatch(piece.text))
        if piece.link is Link.HEADING and usual.link is not Link.HEADING:
            return True
        is_counted = piece.text.isupper() and not usual.text.isupper() and COUNTED.fullmatch(piece.text)
        is_named = self._cues.section.match(piece.text) or self._cues.variant.fullmatch(piece.text)
        return bool(is_named or is_counted) and not piece.text.endswith(QUESTION_MARKS)

    def close(self, draft: Draft, rest: list[Piece], following: Draft | None) -> list[Piece]:
        """Give a question the pieces after its options that are its own. The others are returned."""
        parts = draft.run.choices[-1].parts
        if not parts[-1].text and rest and not RULE.fullmatch(rest[0].text) and not self._key_lines.is_key(rest[0]):
            parts.append(rest.pop(0))
            if parts[-1].row and parts[-1].row != parts[0].row and rest and rest[0].row:
                draft.hold("its last option is a table")
        cell = parts[-1].line.cell
        foreign = next((at for at, piece in enumerate(rest) if self._is_foreign(piece)), len(rest))
        ends = (at for at in range(foreign) if self._key_lines.is_key(rest[at]) or self.is_explanation(rest[at]))
        end, taken = next(ends, None), 0
        while taken < (foreign if end is None else end) and rest[taken].line.cell == cell:
            if not self._is_part(rest[taken], draft.run, is_closed=end is not None):
                break
            parts.append(rest[taken])
            taken += 1
        between = [piece.text for piece in rest[taken : end or 0] if piece.line.cell == cell or not cell]
        if end is not None and not any(text.endswith(QUESTION_MARKS) for text in between):
            # With a question mark between them, the key would be that of a question without options.
            stop = self._find_end_of_explanation(rest, end, foreign)
            draft.needs_figure = FIGURE in between
            is_note = rest[taken].is_apart and not any(map(self._key_lines.is_key, rest[end:stop]))
            if set(between) - {FIGURE} and not is_note:
                draft.hold(UNCLEAR_END)
        else:
            stop = taken + self._close_without_key(draft, rest[taken:foreign], following)
        draft.below = [*self._key_lines.split_off(parts), *rest[taken:stop]]
        while stop < len(rest) and RULE.fullmatch(rest[stop].text):
            stop += 1
        draft.last_line = (rest[stop - 1] if stop else parts[-1]).index
        if stop < len(rest) and rest[stop].link is Link.WRAPPED:
            draft.hold(UNCLEAR_END)
        return rest[stop:]

    def _close_without_key(self, draft: Draft, rest: list[Piece], following: Draft | None) -> int:
        """How many of the pieces under the last option are the question's."""
        parts = draft.run.choices[-1].parts
        if rest and self._key_lines.may_be_key(rest[0]):
            draft.hints.append(KeyEvidence(f'the line "{rest[0].text[:40]}"', (), is_typed=True))
            return 1
        row = parts[-1].row
        if row and not (following and following.run.choices[0].parts[0].row == row):
            if rest and rest[0].line.cell == parts[-1].line.cell:
                draft.hold(UNCLEAR_END)
            return sum(piece.row == row for piece in rest)
        if rest and rest[0].line.cell == parts[-1].line.cell and not self._begins_anew(rest[0], parts, following):
            draft.hold(UNCLEAR_END)
        return 0

    def _is_foreign(self, piece: Piece) -> bool:
        """Whether a piece begins something that is not this question's, such as a question without options."""
        if RULE.fullmatch(piece.text):
            return True
        # A wrapped "2." with nothing after it may be the end of an option, or the next number.
        is_text = piece.link is Link.WRAPPED or self._key_lines.is_key(piece)
        return not is_text and self._reader.weigh(piece) >= CLOSED

    def _is_part(self, piece: Piece, run: Run, *, is_closed: bool) -> bool:
        """Whether a piece continues the last option. `is_closed` says that a key line follows."""
        *others, own = run.choices
        last = own.parts[-1]
        if not last.text or piece.link is Link.WRAPPED:
            is_number = self._reader.weigh(piece) >= CLOSED and not HAS_WORD.search(piece.text) and not is_closed
            return not last.text or not (self._cues.variant.fullmatch(piece.text) or is_number)
        if run.kind in ("plain", "cell") or piece.text == FIGURE or piece.link is Link.HEADING:
            return False
        if self.is_title(piece, last) or self._key_lines.may_be_key(piece):
            return False
        later = [choice.parts[1 + (not choice.parts[0].text) :] for choice in others]
        if piece.is_apart:
            is_usual = all(any(part.is_apart for part in parts) for parts in later) and is_closed
            return is_usual or (
                " " in piece.text
                and piece.text[0].islower()
                and len(last.text) > WRAPPED_CHARS / 2
                and last.text[-1] != "."
            )
        is_cut = last.text.endswith(UNFINISHED) or (piece.line.unit == "line" and len(last.text) > WRAPPED_CHARS)
        broken = sum(any(part.link is not Link.WRAPPED for part in parts) for parts in later)
        is_hanging = piece.is_printed and 3 < piece.line.indent - own.parts[0].line.indent < MAX_HANGING
        return is_closed or is_cut or piece.text[0].islower() or is_hanging or broken > piece.is_printed

    def _begins_anew(self, piece: Piece, parts: list[Piece], following: Draft | None) -> bool:
        """Whether the text under a last option is plainly no part of it."""
        if self._cues.passage.search(piece.text) or self.is_title(piece, parts[-1]):
            return True
        if self._cues.key_heading.match(piece.text):
            return True
        if DAMAGE in piece.text or not HAS_WORD.search(piece.text):
            return not piece.is_printed and piece.is_apart and piece.text != FIGURE
        is_bolder = "bold" in list_styles([piece]) - list_styles(parts)
        is_new_page = piece.is_printed and piece.line.number != parts[-1].line.number
        ends_paper = following is None or following.number == "1"
        return piece.is_apart or is_bolder or (is_new_page and ends_paper)

    def _find_end_of_explanation(self, rest: list[Piece], end: int, foreign: int) -> int:
        """The place where the explanation under a key line ends.

        With a word such as "Explanation", it goes on to the next title. Without one, it ends at the next gap.
        """
        is_explained = has_key = False
        for at in range(end, len(rest)):
            piece = rest[at]
            is_key, opens = self._key_lines.is_key(piece), self.is_explanation(piece)
            is_explained, has_key = is_explained or opens, has_key or is_key
            if at == end or piece.link is Link.WRAPPED or (piece.row and piece.row == rest[end].row):
                continue
            is_value = self._key_lines.find(rest[at - 1]) == ""
            is_new = self.is_title(piece, rest[end]) or self._cues.passage.search(piece.text[:80])
            is_loose = (piece.is_apart or piece.text == FIGURE) and not is_explained
            if (at >= foreign and not is_value) or ((is_new or is_loose) and not (opens or is_key or is_value)):
                return at
        return len(rest)


def _describe(piece: Piece) -> str | None:
    """What stays the same in a line that follows each question: its words before a colon, or all of a short one."""
    if piece.link is Link.WRAPPED or not HAS_WORD.search(piece.text):
        return None
    match = TAGGED_LINE.match(piece.text)
    return match[1].casefold() if match else re.sub(r"\d+", "0", piece.text) if len(piece.text) < 40 else None
