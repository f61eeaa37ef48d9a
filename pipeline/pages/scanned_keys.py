"""Take keys from scanned pages: typeset key lines, and lists or grids of keys.

A model misreads grids, so it reads each page twice, and a key counts only where both readings agree. Whatever is
written by hand is no key.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from normalization.grammar.alphabets import Alphabets, fold_label
from normalization.grammar.keys import KeyKind, KeyReader, WrittenKey
from normalization.grammar.option_labels import LabelGrammar
from pipeline.documents.lines import Line, Link, Span
from pipeline.pages.assembly import PageQuestion, read_number
from schemas.ledger import Reason
from schemas.profile import Profile
from schemas.replies import KeyReading

UNSURE = "?"
# What tells one variant's heading from another's: its numbers, and its letters that stand alone.
NAMES = re.compile(r"\d+|\b[^\W\d_]\b|\b[ivx]{2,4}\b")


class AgreedKeys(NamedTuple):
    """The keys of one list, or the key lines of one page, by their questions' numbers."""

    is_list: bool
    heading: str
    keys: dict[int | None, str]


def compare_readings(one: KeyReading, other: KeyReading, alphabets: Alphabets) -> list[AgreedKeys]:
    """What two readings of a page agree on. Every other key that either one gives is UNSURE."""

    grammar = LabelGrammar(alphabets.profile, any_letter=True)

    def fold(key: str) -> tuple[str, ...]:
        label = grammar.match(key)
        # Several keys, as in "B) x, D) y", are compared whole.
        words = [label.name] if label and len(list(grammar.find_all(key))) == 1 else re.findall(r"\w+", key)
        return alphabets.find_shapes(map(fold_label, words))

    def name(group: AgreedKeys) -> tuple[bool, tuple[str, ...]]:
        return group.is_list, alphabets.find_shapes(
            map(fold_label, NAMES.findall(group.heading.lower()))
        ) * group.is_list

    firsts, seconds, agreed = list(_list_groups(one)), list(_list_groups(other)), []
    for first in firsts:
        # Where a page has only one list, a title that one reading left out does not matter.
        is_only = len(firsts) == len(seconds) == 1 and not (name(first)[1] and name(seconds[0])[1])
        second = next((group for group in seconds if name(group) == name(first) or is_only), None)
        others = seconds.pop(seconds.index(second)).keys if second else {}
        keys = {
            number: key if fold(key := first.keys.get(number, UNSURE)) == fold(others.get(number, UNSURE)) else UNSURE
            for number in first.keys | others
        }
        agreed.append(first._replace(keys=keys, heading=first.heading or (second.heading if second else "")))
    return agreed + [group._replace(keys=dict.fromkeys(group.keys, UNSURE)) for group in seconds]


def _list_groups(reading: KeyReading) -> Iterator[AgreedKeys]:
    """A reading's groups, with the parts of one list joined and those that are all handwritten left out."""
    current: AgreedKeys | None = None
    for group in reading.groups:
        if all(entry.handwritten for entry in group.entries):
            continue
        keys: dict[int | None, str] = {}
        for entry in group.entries:
            number = read_number(entry.number)
            keys[number] = UNSURE if entry.handwritten or number in keys else " ".join(entry.key.split()) or UNSURE
        found = AgreedKeys(group.kind == "list", " ".join((group.heading or "").split()), keys)
        is_same = current and found.is_list == current.is_list and found.heading in ("", current.heading)
        if current and is_same and not current.keys.keys() & keys.keys():
            current.keys.update(keys)
        else:
            yield (current := found)


def write_key_lists(groups: Sequence[AgreedKeys], page: int) -> list[Line]:
    """The lists among a page's keys, as the lines of a file of keys."""
    lines = []
    for group in (group for group in groups if group.is_list):
        entries = (f"{number}. {group.keys[number]}" for number in sorted(filter(None, group.keys)))
        lines += [Line((Span(group.heading),), "page", page, Link.HEADING)] if group.heading else []
        lines += [Line((Span(entry),), "page", page) for entry in entries]
    return lines


def add_key_lines(drafts: Sequence[PageQuestion], pages: dict[int, list[AgreedKeys]], profile: Profile) -> None:
    """Give each transcribed question the key line that follows it. `pages` are those that were searched for keys."""
    found: list[tuple[PageQuestion, str]] = []
    by_page: dict[int, list[int]] = defaultdict(list)
    for place, draft in enumerate(drafts):
        by_page[draft.page.page].append(place)
    for page, groups in pages.items():
        own = [drafts[place] for place in by_page[page]]
        before = [drafts[place] for place in by_page[page - 1][-1:]]
        for number, text in (entry for group in groups if not group.is_list for entry in group.keys.items()):
            # A key line with no number opens its page, and ends the last question of the page before.
            named = [draft for draft in before + own if draft.value == number] if number else before
            if len(named) == 1 and all(draft.value for draft in before + own if draft.options):
                found.append((named[0], text))
            else:
                for draft in (draft for draft in named + own if draft.is_transcribed and not draft.has_own_key):
                    draft.stop(Reason.UNCLEAR_KEY, "it is unclear which key line on its page is its own")
    found = [(draft, key) for draft, key in found if draft.is_transcribed]
    written = [WrittenKey(key, [o.text for o in draft.options], draft.labels) for draft, key in found]
    for (draft, text), key in zip(found, KeyReader(LabelGrammar(profile), "printed").read_all(written), strict=True):
        if text == UNSURE:
            draft.stop(Reason.UNCLEAR_KEY, "its key line is unclear, or two readings of it differ")
        elif key.kind in (KeyKind.NONE, KeyKind.UNREADABLE):
            draft.stop(Reason.UNCLEAR_KEY, (key.doubt or f'its key "{text[:60]}" names no option').rstrip("."))
        elif draft.has_own_key and draft.marked != key.marked:
            draft.stop(Reason.UNCLEAR_KEY, f'{draft.key_evidence} disagrees with the key line "{text[:60]}"')
        else:
            draft.marked, draft.key_evidence = key.marked, "a key line, read twice by the model"
