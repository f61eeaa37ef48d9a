"""Read a key file that repeats each stem, with only its right option under it. It is joined by the stem's text."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import accumulate

from pipeline.documents.drafts import Draft
from pipeline.documents.key_lines import KeyLines
from pipeline.documents.pieces import Piece
from pipeline.documents.starts import CLOSED, StartReader
from pipeline.documents.written_keys import FoundKey

# Stems are looked up by so many of their last letters, and shorter ones are not looked up.
ENDING_CHARS = 12
MAX_KEY_PIECES = 12


def find_keys_under_stems(
    drafts: Sequence[Draft], pieces: Sequence[Piece], starts: StartReader, key_lines: KeyLines
) -> list[FoundKey]:
    """The key under each stem that is there once. Empty unless most questions have theirs."""
    folded = [_fold(piece.text) for piece in pieces]
    text, ends = "".join(folded), list(accumulate(map(len, folded)))
    by_ending: dict[str, list[int]] = defaultdict(list)
    for at, end in enumerate(ends):
        if folded[at]:
            by_ending[text[max(end - ENDING_CHARS, 0) : end]].append(at)
    stems = [_fold(draft.stem_text) for draft in drafts]
    counts, found = Counter(stems), []
    for draft, stem in zip(drafts, stems, strict=True):
        places = [at for at in by_ending.get(stem[-ENDING_CHARS:], ())[:200] if text.endswith(stem, 0, ends[at])]
        if len(places) != 1 or counts[stem] > 1:
            continue
        below = pieces[places[0] + 1 : places[0] + 1 + MAX_KEY_PIECES]
        below = below[: next((at for at, piece in enumerate(below) if _is_next(piece, starts)), len(below))]
        written = " ".join(piece.text for piece in below)
        named = sum(_fold(option) in _fold(written) for option in draft.options)
        if below and named < len(draft.options) - 1:
            name = f"the key file, {below[0].line.location}"
            found.append(FoundKey(draft, key_lines.find(below[0]) or written, name))
    return found if 2 * len(found) > len(drafts) else []


def _is_next(piece: Piece, starts: StartReader) -> bool:
    opens_table = piece.row is not None and piece.row[1] == 0
    return opens_table or starts.weigh(piece) >= CLOSED


def _fold(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))
