"""Hold the questions that were found but may not be whole, and give questions the passages that they share."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from pipeline.documents.cues import ENDS_STEM, HAS_WORD, QUESTION_MARKS, Cues
from pipeline.documents.drafts import Draft
from pipeline.documents.key_lines import KeyLines
from pipeline.documents.label_tokens import LabelScanner, Token
from pipeline.documents.lines import DAMAGE, FIGURE, Link
from pipeline.documents.pieces import TAG, Piece
from pipeline.documents.runs import LABELLED, Run, find_usual_size
from pipeline.documents.starts import Start, StartReader
from pipeline.documents.texts import TextWriter
from schemas.ledger import Reason

LOST_SYMBOL = "its text layer has lost a symbol or the shape of a formula"
UNSPELT = "it has an equation, symbol, list number or struck-out text that cannot be read; retype it"
NUMBER_RANGE = re.compile(r"(?<![\d.\-–])(\d{1,4})\.?\s?(?:[-–—~]|[^\W\d]{1,5}(?: [^\W\d]{1,8})?)\s?(\d{1,4})\b")
LISTED = re.compile(r"\(?[IVX]{1,4}[.)]")
USUAL_SHARE = 0.8
# A passage whose questions are not named may serve this many.
PASSAGE_REACH = 5
PASSAGE_CHARS = 300
MAX_REACH = 40


def doubt_stems(drafts: Sequence[Draft], scanner: LabelScanner, starts: StartReader, key_lines: KeyLines) -> None:
    """Hold each question whose stem may hold the remains of another: its options, its key or its last line."""
    usual = find_usual_size(len(draft.run) for draft in drafts)
    are_single = sum(len(_list_paragraphs(draft.stem)) > 1 for draft in drafts) <= len(drafts) / 10
    for before, draft in zip([None, *drafts], drafts, strict=False):
        run, later = draft.run, [piece for piece in draft.stem[1:] if piece.link is not Link.WRAPPED]
        if (
            before
            and not before.below
            and before.run.kind != "digit"
            and any(_is_label(scanner.find_opening(piece, 0), before.run) for piece in draft.above[:4])
        ):
            before.hold("one of its options may stand apart from the others")
        held = before.stem[1:] if before and before.doubt else []
        earlier = (start for piece in (*held, *draft.above[:-2]) for start in starts.read(piece, 0))
        named = (draft.number, draft.start.form) if draft.start and draft.number not in (None, "1") else None
        if named and any((one.number, one.form) == named for one in earlier):
            draft.hold("its number is also that of the text above it, so a key for that number may not be its own")
        above = [*(before.below if before else ()), *draft.above]
        keyed = max((at + 1 for at, piece in enumerate(above) if key_lines.is_key(piece)), default=0)
        is_cut = any(piece.text.endswith(QUESTION_MARKS) for piece in above[keyed:])
        if before and not draft.start and is_cut and not draft.stem_text.endswith(ENDS_STEM):
            draft.hold("its stem may begin further up")
        if not later:
            continue
        labels = [piece for piece in later if _is_label(scanner.find_opening(piece, 0), run)]
        others = (start for piece in later for start in starts.read(piece, 0))
        own = draft.start
        if len(labels) > (run.kind == "digit") or any(0 < len(key_lines.find(piece) or "") < 4 for piece in later):
            draft.hold("its stem holds the options or the key of another question")
        elif own and _has_other_number(own, list(others)):
            draft.hold("its stem holds the number of another question")
        elif before and not own and not _is_parted(before, draft) and (len(before.run) < usual or are_single):
            draft.hold("the first line of its stem may be an option of the question before")
            before.hold("it is unclear where its last option ends")


def _has_other_number(own: Start, later: Sequence[Start]) -> bool:
    """Whether a later line of a stem is numbered like a question nearby. Statements count from 1."""
    alike = [start.parts[-1] for start in later if start.form == own.form and start.number and start.weight > 0]
    return bool(alike and own.number) and alike[0] > 2 and abs(alike[0] - own.parts[-1]) <= PASSAGE_REACH


def _is_label(token: Token | None, run: Run) -> bool:
    return token is not None and (token.kind, token.style) == (run.kind, run.style)


def _is_parted(before: Draft, draft: Draft) -> bool:
    """Whether a key line, a heading, a rule or an unusual gap stands between two questions."""
    last = before.run.choices[-1].parts[-1]
    is_gap = draft.stem[0].is_apart and not before.run.choices[-1].parts[0].is_apart
    return bool(before.below or draft.above or is_gap or before.last_line > last.index or last.row)


def doubt_shapes(drafts: Sequence[Draft], *, first_is_key: bool) -> None:
    """Hold each question whose text is damaged, or whose options may have lost or gained one."""
    sizes = Counter(len(draft.run) for draft in drafts)
    usual = find_usual_size(sizes.elements())
    most = max((size for size, count in sizes.items() if count >= len(drafts) / 10), default=0)
    # A picture beside the words of every option, in nearly every question, is a button.
    has_buttons = sum(map(_has_buttons, drafts)) >= max(PASSAGE_REACH, USUAL_SHARE * len(drafts))
    is_even = sizes[usual] >= USUAL_SHARE * len(drafts)
    for draft in drafts:
        run, text = draft.run, "".join((draft.stem_text, *draft.options))
        is_printed = run.choices[0].parts[0].is_printed
        draft.needs_figure |= FIGURE in (draft.stem_text if has_buttons and _has_buttons(draft) else text)
        if DAMAGE in text:
            draft.hold(LOST_SYMBOL if is_printed else UNSPELT, Reason.DAMAGED_TEXT)
        if run.doubt:
            draft.hold(run.doubt)
        if any(piece.mark and piece.row for piece in draft.stem):
            draft.hold("its stem has a table with signs in it")
        marks = {choice.mark for choice in run.choices if len(choice.mark) == 1} - {"-", "*", "+", "o", "1", "0"}
        if run.last - run.first < len(run) - 1 and any(option[-1:] in marks for option in draft.options):
            draft.hold("it is unclear which of the options in one line a mark belongs to")
        if TAG.search(text):
            draft.hold("it has a tag inside its text")
        if is_printed and any(_is_stacked(choice.parts) for choice in run.choices):
            draft.hold("one of its options is set out on several lines")
        if is_printed and _has_table(draft.stem):
            draft.hold("it has a table")
        if is_printed and len(run) < min(usual, 4) and sizes[len(run)] <= max(1, len(drafts) / 50):
            draft.hold(f"its text layer shows {len(run)} options")
        if run.kind == "pointed":
            continue
        stem = _list_paragraphs(draft.stem)
        has_loose_line = any(len(_list_paragraphs(choice.parts)) > 1 for choice in run.choices)
        # An option that lost its sign joins the line above. If it was the first, a wrong one would become the key.
        may_end_in_option = run.kind not in LABELLED and len(stem) > 1 and not stem[-1].endswith(ENDS_STEM)
        if is_even and len(run) < usual and (has_loose_line or may_end_in_option):
            draft.hold(f"it has {len(run)} options, not the usual {usual}, and a line with no mark")
        elif may_end_in_option and len(run) < most and (stem[-2].endswith(ENDS_STEM) or first_is_key):
            draft.hold("the last line of its stem may be an option that lost its mark")
        elif is_even and len(run) > usual and run.kind not in LABELLED and has_loose_line:
            draft.hold(f"it has {len(run)} options, not the usual {usual}, and a line with no mark")
        elif is_even and len(run) > usual and run.choices[0].mark == "-" and len(stem) > 1 and may_end_in_option:
            draft.hold("its first option may be a line of its stem that begins with a minus")


def _has_buttons(draft: Draft) -> bool:
    return all(option.count(FIGURE) == 1 and option.strip(f"{FIGURE} \n") for option in draft.options)


def _list_paragraphs(pieces: Sequence[Piece]) -> list[str]:
    """The last line of each paragraph."""
    ends: list[str] = []
    for piece in pieces:
        if piece.text and piece.text != FIGURE:
            is_wrapped = piece.link is Link.WRAPPED or (piece.is_printed and piece.text[0].islower())
            ends[len(ends) - (is_wrapped and bool(ends)) :] = [piece.text]
    return ends


def _has_table(stem: Sequence[Piece]) -> bool:
    """Whether a printed stem has columns. One line with wide gaps may only be justified."""
    gaps = [piece.text.count("\t") for piece in stem]
    is_justified = sum(map(bool, gaps)) == 1 and any(
        a and b.link is Link.WRAPPED for a, b in zip(gaps, stem[1:], strict=False)
    )
    return sum(gaps) > 1 and not is_justified


def _is_stacked(parts: Sequence[Piece]) -> bool:
    """Whether an option has a line of its own without a word, as a matrix has."""

    def is_word(piece: Piece) -> bool:
        return len(piece.text) > 1 and piece.text.rstrip(".").isalpha() and len(parts[0].text) > 30

    lines = [piece for piece in parts if piece.text.strip(FIGURE)][1:]
    return any(
        piece.link is not Link.WRAPPED and not (HAS_WORD.search(piece.text) or is_word(piece)) for piece in lines
    )


def give_passages(drafts: Sequence[Draft], writer: TextWriter, cues: Cues) -> None:
    """Give each passage to the questions whose numbers it names. If it names none, hold those that may need it."""
    for place, draft in enumerate(drafts):
        if not draft.above:
            continue
        named = [at for at, piece in enumerate(draft.above) if cues.passage.search(piece.text) or _opens(piece, draft)]
        pieces = draft.above[named[0] :] if named else []
        text = writer.write(pieces)
        is_worded = bool(cues.passage.search(text))
        if text and (is_worded or len(text) > PASSAGE_CHARS or FIGURE in text):
            span = next((m for m in NUMBER_RANGE.finditer(text[:300]) if str(int(m[1])) == draft.number), None)
            if span:
                numbers = {None, *map(str, range(int(span[1]), min(int(span[2]), int(span[1]) + MAX_REACH) + 1))}
                later = drafts[place : place + len(numbers) + PASSAGE_REACH]
                _share(
                    text,
                    [
                        one
                        for at, one in enumerate(later)
                        if one.number in numbers and (one.number or at < len(numbers) - 1)
                    ]
                    or [draft],
                )
                del draft.above[named[0] :]
                draft.first_line = pieces[0].index
            elif place or len(text) < 20 * PASSAGE_CHARS:
                for other in _list_reached(drafts[place : place + PASSAGE_REACH]):
                    other.hold("it may depend on a passage above it")
        elif place and draft.number != "1" and any(piece.text == FIGURE for piece in draft.above[-2:]):
            draft.hold("it may depend on a picture above it")
        elif place and draft.number != "1" and sum(bool(LISTED.match(piece.text)) for piece in draft.above[-3:]) > 1:
            draft.hold("it may depend on a list above it")


def _opens(piece: Piece, draft: Draft) -> bool:
    """Whether a line names a few questions that begin with this one, as in "Questions 5 to 8"."""
    spans = NUMBER_RANGE.finditer(piece.text[:300])
    return any(
        str(int(span[1])) == draft.number and 0 < int(span[2]) - int(span[1]) <= 2 * PASSAGE_REACH for span in spans
    )


def _share(text: str, drafts: Sequence[Draft]) -> None:
    for draft in drafts:
        if draft.paper == drafts[0].paper:
            draft.passage = text.replace(FIGURE, "").replace(DAMAGE, "").strip()
            draft.needs_figure |= FIGURE in text
            if DAMAGE in text:
                draft.hold("its passage has lost a symbol", Reason.DAMAGED_TEXT)


def _list_reached(drafts: Sequence[Draft]) -> list[Draft]:
    reached = list(drafts[:1])
    for before, draft in pairwise(drafts):
        if draft.above or draft.paper != before.paper:
            break
        reached.append(draft)
    return reached
