"""Find options that have neither labels nor signs. Only the document's repetition shows them.

Numbers, key lines, rules or empty lines cut the text into blocks. If most blocks have the same number of paragraphs,
the first is the stem and the others are the options.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise

from pipeline.documents.cues import ENDS_STEM
from pipeline.documents.lines import Link
from pipeline.documents.pieces import RULE, Piece
from pipeline.documents.runs import Choice, Run, has_odd_option
from pipeline.documents.starts import CLOSED, StartReader

# "BENAR=A", "Jawab: 2".
ANY_KEY_LINE = re.compile(r"([^\W\d][^:=：]{1,30})[:=：]\s*\(?\w\)?\.?|[A-Ea-e0-5]")
SIZES = range(3, 7)
USUAL_SHARE = 0.6


def find_plain_runs(pieces: Sequence[Piece], starts: StartReader, is_key_line: Callable[[Piece], bool]) -> list[Run]:
    """The runs of the way of cutting that gives the most."""
    leads = [match[1] or "alone" if (match := ANY_KEY_LINE.fullmatch(piece.text)) else None for piece in pieces]
    repeated = {lead for lead, count in Counter(leads).items() if lead and count >= max(2, len(pieces) / 20)}
    # A letter or number alone is an option, unless it nearly always stands between two questions' texts.
    alone = [at for at, lead in enumerate(leads) if lead == "alone"]
    if len(alone) < len(pieces) / 9 or sum(b - a > 3 for a, b in pairwise(alone)) < 0.7 * len(alone):
        repeated.discard("alone")
    are_keys = [lead in repeated or is_key_line(piece) for lead, piece in zip(leads, pieces, strict=True)]
    ends = [is_key or bool(RULE.fullmatch(piece.text)) for is_key, piece in zip(are_keys, pieces, strict=True)]
    numbered = [starts.weigh(piece) >= CLOSED for piece in pieces]
    ways = [
        (numbered, True),
        ([False] * len(pieces), False),
        ([piece.is_apart for piece in pieces], False),
        ([piece.text.endswith(("?", "؟", "？")) for piece in pieces], False),
    ]
    found = (_find(list(_cut(pieces, opens, ends, must)), pieces, are_keys, must) for opens, must in ways)
    return max(found, key=len)


def _cut(pieces: Sequence[Piece], opens: Sequence[bool], ends: Sequence[bool], must_open: bool) -> Iterator[list[int]]:
    """Each block, as the places where its paragraphs begin, and then the place of its end."""
    block: list[int] | None = None
    for at, piece in enumerate(pieces):
        if block and (opens[at] or ends[at]):
            yield [*block, at]
            block = None
        if ends[at]:
            continue
        if block is None:
            block = [at] if opens[at] or not must_open else None
        elif piece.link is not Link.WRAPPED:
            block.append(at)
    if block:
        yield [*block, len(pieces)]


def _find(blocks: list[list[int]], pieces: Sequence[Piece], are_keys: Sequence[bool], is_numbered: bool) -> list[Run]:
    def ends_stem(end: int) -> bool:
        return pieces[end - 1].text.endswith(ENDS_STEM)

    def has_key(block: list[int]) -> bool:
        return block[-1] < len(pieces) and are_keys[block[-1]]

    # A number alone on its line is no paragraph of the stem.
    blocks = [block[1:] if is_numbered and _is_number(pieces[block[0]]) else block for block in blocks]
    sizes = Counter(len(block) - 2 for block in blocks if len(block) > 3)
    if not sizes:
        return []
    ((size, count),) = sizes.most_common(1)
    regular = [block for block in blocks if len(block) - 2 == size]
    keyed, asked = sum(map(has_key, regular)), sum(ends_stem(block[1]) for block in regular)
    styled = sum(has_odd_option(_make_run(block[1:], pieces)) for block in regular)
    is_bank = 2 * keyed > count or (
        count > 2 and (2 * max(asked, styled) > count or (is_numbered and 4 * asked > count))
    )
    # Four and five options may be mixed, where the stem shows its end.
    other = {4: 5, 5: 4}.get(size, 0)
    other *= sizes[other] >= sizes.total() / 10
    if size not in SIZES or count + sizes[other] < USUAL_SHARE * sizes.total() or not is_bank:
        return []
    runs = []
    for block in blocks:
        if other and len(block) == other + 2 and ends_stem(block[1]) and not any(map(ends_stem, block[2:])):
            runs.append(_make_run(block[1:], pieces))
            continue
        edges = block[-size - 1 :]
        # Another paragraph is the stem's only if the stem shows where it ends.
        is_clear = len(block) == size + 2 or (len(block) > size + 2 and ends_stem(edges[0]))
        if is_clear and not (ends_stem(edges[1]) and not ends_stem(edges[0]) and pieces[edges[1] - 1].text[-1] != "."):
            runs.append(_make_run(edges, pieces))
    return runs


def _is_number(piece: Piece) -> bool:
    return len(piece.text) < 16 and piece.text.rstrip(".):")[-1:].isdigit() and len(piece.text.split()) < 3


def _make_run(edges: Sequence[int], pieces: Sequence[Piece]) -> Run:
    choices = [Choice(list(pieces[start:end])) for start, end in pairwise(edges)]
    return Run("plain", edges[0], edges[-1] - 1, choices)
