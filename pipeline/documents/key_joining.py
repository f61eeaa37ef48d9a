"""Join lists of keys to questions: by printed number, within the list's own paper, and never by position."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby

from normalization.numerals import ROMAN
from pipeline.documents.cues import Cues
from pipeline.documents.key_lists import KeyList

# A list and its paper share at least this share of their numbers.
SHARED = 0.7
# Each paper is compared with each list, so more than this many of both are not joined.
MAX_PAPERS = 300
NAME = re.compile(r"([^\W\d_]{2,})[\s:№#.\-–]*(\d{1,4})(?![\d/.]\d)|(?<![\d/.])(\d{1,4})[\s\-–]*([^\W\d_]{2,})")
# A printed number, level by level. It is empty where there is none.
Number = tuple[int, ...]


@dataclass(slots=True)
class NumberedPaper:
    """Questions that are numbered in one sequence."""

    # The text above its first question, which may name its variant.
    heading: str
    first_line: int
    numbers: list[str | None] = field(default_factory=list)


def count_papers(numbers: Sequence[str | None]) -> list[int]:
    """The paper of each question, from 0. A new paper begins where the numbers start again."""
    papers, paper = [], 0
    values = list(map(_split_number, numbers))
    known = [value for value in values if value]
    restarts = map(_is_restart, [(), (), *known], [(), *known], known, [*known[1:], ()])
    seen: set[Number] = set()
    following = iter([*known[1:], ()])
    for value in values:
        after = next(following) if value else ()
        # Questions that are only out of order bring no number twice.
        if (
            len(value) > 0
            and next(restarts)
            and (value in seen or (len(after) > 0 and after in seen) or value[-1] <= 1)
        ):
            paper, seen = paper + 1, set()
        seen.add(value)
        papers.append(paper)
    return papers


def _is_restart(before: Number, last: Number, own: Number, after: Number) -> bool:
    """Whether the count starts again. In "1, 1, 3" and in "4, 57, 6" it only has a slip."""
    if not last or own > last:
        return False
    if own[-1] <= 1:
        return not after or after <= last or after[-1] == 2
    return own < after <= last and last[-1] - own[-1] > 5 and not before < own


def join_keys(
    papers: Sequence[NumberedPaper], lists: Sequence[KeyList], cues: Cues, *, is_key_file: bool
) -> Iterator[tuple[int, int, str | None, str]]:
    """For each question that a list bears on: its paper, its place there, and its key with the list's name.

    Where the key is None, the last text says why it is unsure.
    """
    for own, group in [(list(range(len(papers))), list(lists))] if is_key_file else _group(papers, lists):
        matched = _match([papers[at] for at in own], group, cues) if group else []
        for at, keys in zip(own, matched, strict=False):
            numbers = papers[at].numbers
            counts = Counter(numbers)
            shift = _find_shift(numbers, keys) if keys else len(numbers)
            for place, number in enumerate(numbers):
                if keys is None:
                    yield at, place, None, "it is unclear which list of keys, if any, belongs to its paper"
                    continue
                name = f"the list of keys {'in the key file, ' if is_key_file else 'at '}{keys.location}"
                if number is None:
                    yield at, place, None, f"it has no number by which to find it in {name}"
                elif counts[number] > 1 or not _is_in_step(numbers, place, counts):
                    yield (
                        at,
                        place,
                        None,
                        f"its number, {number}, is there twice or out of sequence, so its key is unsure",
                    )
                elif number not in keys.keys:
                    yield at, place, None, f"its number, {number}, is not in {name}"
                elif place >= shift:
                    yield at, place, None, f"after a skipped or repeated number, {name} may count in another way"
                else:
                    yield at, place, keys.keys[number], name


def _find_shift(numbers: Sequence[str | None], keys: KeyList) -> int:
    """The place from which a paper and its list may count differently, or else the paper's length.

    Questions 1, 2, 4, 5 go with the keys 1 to 5 by number. With the keys 1 to 4, the key 3 may be that of question 4.
    """
    own = [(at, int(number)) for at, number in enumerate(numbers) if number and number.isdecimal()]
    listed = {int(number) for number in keys.keys if number.isdecimal()}
    if not own or not listed or not (excess := own[-1][1] - max(listed)):
        return len(numbers)
    # How far each number is ahead of its place. A lone slip, as in "2, 2, 4", leaves the later ones as they were.
    ahead = [number - at for at, number in own]
    if excess * (ahead[-1] - ahead[0]) > 0 and abs(excess) <= abs(ahead[-1] - ahead[0]):
        return max(at for (at, _), lead in zip(own, ahead, strict=True) if lead == ahead[0]) + 1
    # The list may have the slip: it counts from 0, has a number twice, or skips one.
    twice = [number for number in listed if not number or str(number) in keys.repeated]
    slips = twice if excess > 0 else [number for _, number in own if number not in listed and number > min(listed)]
    if len(slips) < abs(excess):
        return len(numbers)
    return next((at for at, number in own if number >= min(slips)), len(numbers))


def _is_in_step(numbers: Sequence[str | None], place: int, counts: Counter[str | None]) -> bool:
    """Whether a question's number fits between those of its neighbours.

    Numbers may be skipped. But a 57 between 4 and 6 is a typing mistake, and must not get the key of question 57.
    """
    if not 0 < place < len(numbers) - 1:
        return True
    before, own, after = map(_split_number, numbers[place - 1 : place + 2])
    if any(one and two and one[-1] + 1 == two[-1] for one, two in ((before, own), (own, after))):
        return True
    # Beside a question that lost its number, it takes the other neighbour to show that this one is right.
    if not before or not after:
        return False
    expected = ".".join(map(str, (*before[:-1], before[-1] + 1)))
    return before < own < after or not before < after or expected in counts


def _split_number(number: str | None) -> Number:
    return tuple(map(int, number.split("."))) if number else ()


def _group(papers: Sequence[NumberedPaper], lists: Sequence[KeyList]) -> Iterator[tuple[list[int], list[KeyList]]]:
    """Pair each group of key lists with the papers that it answers.

    These are the papers before it, back to the previous lists. If the document opens with lists, they are the papers
    after it.
    """
    events = sorted(
        [
            *((p.first_line, 0, at) for at, p in enumerate(papers)),
            *((k.first_line, 1, at) for at, k in enumerate(lists)),
        ]
    )
    groups = [(is_list, [at for *_, at in group]) for is_list, group in groupby(events, key=lambda event: event[1])]
    for one, two in zip(groups[::2], groups[1::2], strict=False):
        own, keys = (two[1], one[1]) if one[0] else (one[1], two[1])
        yield own, [lists[at] for at in keys]


def _match(papers: Sequence[NumberedPaper], lists: Sequence[KeyList], cues: Cues) -> list[KeyList | None]:
    """The list of each paper: by the name of its variant, or else where only one order and one range of numbers fit."""
    if len(papers) * len(lists) > MAX_PAPERS**2:
        return [None] * len(papers)
    fits = [[is_fit(paper, keys) for keys in lists] for paper in papers]
    own, theirs = [_list_names(paper.heading, cues) for paper in papers], [_list_names(k.heading, cues) for k in lists]
    variants = [{name for name in names if not name[0]} for names in (*own, *theirs)]

    def clash(paper: int, keys: int) -> bool:
        return (
            bool(variants[paper] and variants[len(papers) + keys])
            and not variants[paper] & variants[len(papers) + keys]
        )

    if len(papers) == len(lists) == 1:
        numbers = set(papers[0].numbers)
        is_part = len(numbers & lists[0].keys.keys()) >= SHARED * min(len(numbers), len(lists[0].keys))
        return [lists[0] if is_part and not clash(0, 0) else None]
    counts = Counter(name for names in theirs for name in names)
    titled = _match_titles(papers, lists)
    found: list[int | None] = []
    for at, names in enumerate(own):
        named = [k for k, others in enumerate(theirs) if any(counts[name] == 1 for name in names & others)]
        named = named or titled[at]
        fitting = [k for k in range(len(lists)) if fits[at][k] and not clash(at, k)]
        is_only = (
            len(fitting) == 1 and sum(row[fitting[0]] and not clash(p, fitting[0]) for p, row in enumerate(fits)) == 1
        )
        found.append(named[0] if len(named) == 1 and named[0] in fitting else fitting[0] if is_only else None)
    if len(papers) == len(lists) and all(
        fits[at][at] and not clash(at, at) and found[at] in (None, at) for at in range(len(lists))
    ):
        return list(lists)
    return [lists[at] if at is not None and found.count(at) == 1 else None for at in found]


def _match_titles(papers: Sequence[NumberedPaper], lists: Sequence[KeyList]) -> list[list[int]]:
    """For each paper, the lists that repeat a line of its heading which no other paper or list has: "Physics"."""
    own, theirs = (
        [set(filter(None, (re.sub(r"\W+", "", line).casefold() for line in text.splitlines()))) for text in headings]
        for headings in ([paper.heading for paper in papers], [keys.heading for keys in lists])
    )
    counts = Counter(title for titles in (*own, *theirs) for title in titles)
    return [[at for at, other in enumerate(theirs) if any(counts[t] == 2 for t in titles & other)] for titles in own]


def is_fit(paper: NumberedPaper, keys: KeyList) -> bool:
    """Whether a list has about the same numbers as a paper."""
    numbers = set(paper.numbers) - {None}
    return len(numbers & keys.keys.keys()) >= SHARED * max(len(numbers), len(keys.keys))


def _list_names(heading: str, cues: Cues) -> set[tuple[str, str]]:
    """What may name a paper: each word with the number beside it. A variant's own name is given with no word."""
    names = {((m[1] or m[4]).casefold(), str(int(m[2] or m[3]))) for m in NAME.finditer(heading)}
    variants = [match[1] or match[2] for match in cues.variant.finditer(heading)]
    for name in variants[-1:] or re.findall(r"^\d{1,4}$", heading):
        roman = name.lower() in ROMAN
        names.add(("", str(ROMAN.index(name.lower()) + 1 if roman else int(name) if name.isdecimal() else name)))
    return names
