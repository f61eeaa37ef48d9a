"""Build questions from lines that a model pointed to. The words, the labels and the key still come from the file."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from pipeline.documents.bulleted_runs import read_sign
from pipeline.documents.drafts import Draft
from pipeline.documents.key_lines import KeyLines
from pipeline.documents.label_tokens import LabelScanner
from pipeline.documents.pieces import Piece
from pipeline.documents.runs import Choice, Run
from pipeline.documents.starts import BARE, StartReader


class Pointer(NamedTuple):
    """The lines of one question, by their index in the document."""

    stem: Sequence[int]
    options: Sequence[Sequence[int]]
    # The lines that give its key, if any.
    key: Sequence[int] = ()


class PointedQuestions:
    """Puts pointed questions in the place of what the parser made of their lines."""

    def __init__(
        self, pieces: Sequence[Piece], scanner: LabelScanner, starts: StartReader, key_lines: KeyLines
    ) -> None:
        self._pieces, self._scanner, self._starts, self._key_lines = pieces, scanner, starts, key_lines
        self._by_line: dict[int, list[Piece]] = defaultdict(list)
        for piece in pieces:
            self._by_line[piece.index].append(piece)

    def merge(self, drafts: list[Draft], pointers: Sequence[Pointer]) -> tuple[list[Draft], list[Piece]]:
        """All the drafts in order, and the pieces after the last."""
        made = [draft for pointer in pointers if (draft := self._make_draft(pointer))]
        taken = {line for draft in made for line in range(draft.first_line, draft.last_line + 1)}
        kept = [draft for draft in drafts if taken.isdisjoint(range(draft.first_line, draft.last_line + 1))]
        merged = sorted([*kept, *made], key=lambda draft: draft.first_line)
        lines, done = [piece.index for piece in self._pieces], 0
        for draft in merged:
            draft.above = list(self._pieces[done : bisect_left(lines, draft.first_line)])
            done = bisect_right(lines, draft.last_line)
        return merged, list(self._pieces[done:])

    def _gather(self, lines: Iterable[int]) -> list[Piece]:
        return [piece for line in lines for piece in self._by_line.get(line, ())]

    def _make_draft(self, pointer: Pointer) -> Draft | None:
        stem, options = self._gather(pointer.stem), list(map(self._gather, pointer.options))
        if not stem or len(options) < 2 or not all(options):
            return None
        named = {*pointer.stem, *pointer.key, *(line for option in pointer.options for line in option)}
        draft = Draft(self._make_run(options), stem=stem, first_line=min(named), last_line=max(named))
        starts = [start for start in self._starts.read(stem[0], 0) if start.weight > BARE]
        if starts:
            draft.start, first = starts[0], stem[0].cut(starts[0].end)
            draft.stem[:1] = [first] if first.text else []
        draft.below = self._gather(pointer.key)
        skipped = self._gather(line for line in range(draft.first_line, draft.last_line) if line not in named)
        draft.below += filter(self._key_lines.is_key, skipped)
        if any(piece.index < options[-1][-1].index and any(map(str.isalnum, piece.text)) for piece in skipped):
            draft.hold("a line inside it is part of neither its stem nor its options")
        if draft.below and not any(map(self._key_lines.is_key, draft.below)):
            draft.hold_key(f'the line "{draft.below[0].text[:40]}" may give its key; if so, begin it with "Answer:"')
        draft.below += self._key_lines.split_off(draft.run.choices[-1].parts)
        return draft

    def _make_run(self, options: list[list[Piece]]) -> Run:
        """Make a run of these options. Their labels or signs are removed only if nearly every option has one."""
        tokens = [self._scanner.find_opening(parts[0], 0) for parts in options]
        signs = [read_sign(parts[0].text) for parts in options]
        shapes = [token.shape for token in tokens if token]
        is_labelled = len(set(shapes)) >= max(2, len(options) - 1) and any(token and token.style for token in tokens)
        is_signed = all(sign for sign, _ in signs)
        run = Run("pointed", 0, 0, [])
        for (first, *rest), token, (sign, end) in zip(options, tokens, signs, strict=True):
            if is_labelled and token:
                run.choices.append(
                    Choice([first.cut(token.end), *rest], first.cut(0, token.end), token.label, token.mark)
                )
            else:
                run.choices.append(Choice([first.cut(end * is_signed), *rest], mark=sign * is_signed))
        if is_labelled and len(set(shapes)) < len(options):
            run.doubt = "one of its labels is lost or is there twice"
        return run
