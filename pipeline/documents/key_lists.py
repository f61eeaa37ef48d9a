"""Find the lists and grids of keys in a document, each with the heading that may name its paper."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from normalization.grammar.key_entries import UNKNOWN
from normalization.grammar.option_labels import LabelGrammar
from pipeline.documents.cues import QUESTION_MARKS, Cues
from pipeline.documents.key_rows import MAX_HEADING_CHARS, KeyEntry, KeyRows, TextRow, list_text_rows
from pipeline.documents.pieces import Piece

# A list that has no heading must be longer than a question's options.
FEWEST_UNHEADED = 7
HEADING_ROWS = 3


@dataclass(slots=True)
class KeyList:
    """The keys of one paper, by printed number."""

    # The text above it, which may name its paper.
    heading: str
    # Its first and last line in its document.
    first_line: int
    last_line: int
    location: str
    keys: dict[str, str] = field(default_factory=dict)
    # The numbers that it has twice.
    repeated: set[str] = field(default_factory=set)
    # Whether it opens as one question's key does, with "Answer:".
    is_key_line: bool = False

    @property
    def has_texts(self) -> bool:
        """Whether most of its keys have words, and may be the texts of options."""
        return 2 * sum(len(key) > 4 for key in self.keys.values()) > len(self.keys)


def find_key_lists(
    pieces: Sequence[Piece], labels: LabelGrammar, cues: Cues, *, is_key_file: bool = False
) -> tuple[list[KeyList], list[Piece]]:
    """The lists, and the pieces that are in none. In a key file, a list needs no heading and may have any length."""
    rows = list_text_rows(pieces)
    reader = KeyRows(rows, labels, cues)
    announcing = {at for at, row in enumerate(rows) if _is_heading(row.text, cues)}
    # An empty "Answer" under each question announces no list.
    blanks = Counter(rows[at].text for at in announcing if cues.bare_answer.fullmatch(rows[at].text))
    announcing -= {at for at in announcing if blanks[rows[at].text] > max(FEWEST_UNHEADED, len(rows) / 30)}
    has_texts = is_key_file and 3 * sum(bool(reader.read_pairs(at, may_lead=True)) for at in range(len(rows))) <= len(
        rows
    )
    lists: list[KeyList] = []
    used: set[int] = set()
    at = done = 0
    while at < len(rows):
        entries, end = reader.read_bare(at)
        above = range(max(done, at - HEADING_ROWS), at)
        is_announced = is_key_file or not announcing.isdisjoint(above)
        follows_list = bool(lists) and at - done <= HEADING_ROWS
        if (is_announced or (follows_list and at - done <= 1)) and (not entries or reader.goes_on(entries, end)):
            entries, end = max(
                (entries, end), reader.read_long(at, any_text=has_texts), key=lambda found: len(found[0])
            )
        is_headed = (
            is_announced or follows_list or bool(entries and any(map(cues.key_heading.match, _list_cells(rows[at]))))
        )
        if not _is_list(entries, is_headed=is_headed, is_last=end == len(rows)):
            at = max(at + 1, end)
            continue
        # The lines above are its own from the first that says "Answers", or that names a variant.
        named = (place for place in above if place in announcing or _names_variant(rows[place], cues))
        top = above.start if follows_list or is_key_file else next(named, at)
        lead = rows[at].text.partition(":")[0]
        headings = [row.text[:MAX_HEADING_CHARS] for row in rows[top:at]] + [lead] * bool(cues.variant.search(lead))
        own = [piece for row in rows[top:end] for piece in row.pieces]
        used.update(map(id, own))
        _add_lists(lists, entries, "\n".join(headings), own, cues, may_go_on=follows_list)
        at = done = end
    return lists, [piece for piece in pieces if id(piece) not in used] if used else list(pieces)


def _list_cells(row: TextRow) -> list[str]:
    return [row.text, *row.cells.values()]


def _is_heading(text: str, cues: Cues) -> bool:
    """Whether a line announces keys: not "Answer: B", and not a stem or an option that has the word."""
    if len(text) > MAX_HEADING_CHARS or not cues.key_heading.search(text) or text.endswith(QUESTION_MARKS):
        return False
    key = cues.key_line.match(text)
    is_key = key and key["key"].strip() and not cues.variant.search(text)
    return not is_key and not re.match(r"\W*\w{1,3}[.)]", text)


def _names_variant(row: TextRow, cues: Cues) -> bool:
    return len(row.text) <= MAX_HEADING_CHARS and bool(cues.variant.search(row.text))


def _is_list(entries: Sequence[KeyEntry], *, is_headed: bool, is_last: bool) -> bool:
    if len(entries) < 2:
        return False
    numbers = [tuple(map(int, entry.number.split("."))) for entry in entries]
    known = set(numbers)
    if sum((*number[:-1], number[-1] + 1) in known for number in numbers) < (len(entries) - 1) / 2:
        return False
    if any(entry.key.isdecimal() for entry in entries) and not is_headed:
        return len(entries) >= 2 * FEWEST_UNHEADED
    return is_headed or len(known) >= FEWEST_UNHEADED or (is_last and len(entries) > 2)


def _add_lists(
    lists: list[KeyList],
    entries: Sequence[KeyEntry],
    heading: str,
    own: Sequence[Piece],
    cues: Cues,
    *,
    may_go_on: bool,
) -> None:
    """Add one list for each variant. A list with new numbers, right after another, goes on with that one."""
    variants: dict[str, list[KeyEntry]] = defaultdict(list)
    for entry in entries:
        variants[entry.variant].append(entry)
    # Columns take their names from the line above them, if it has one for each.
    names = [match[0] for match in cues.variant.finditer(heading.rpartition("\n")[2])]
    for place, (name, group) in enumerate(variants.items()):
        is_named = name.startswith("column ") and len(names) == len(variants)
        for part, (keys, repeated) in enumerate(_split_at_restarts(group)):
            title = "" if part else names[place] if is_named else name or heading
            earlier = [one for one in lists[-len(variants) :] if may_go_on and (not name or one.heading == title)]
            if not part and len(earlier) == 1 and earlier[0].keys.keys().isdisjoint(keys):
                earlier[0].keys |= keys
                earlier[0].repeated |= repeated
                earlier[0].last_line = own[-1].index
            else:
                is_key_line = bool(cues.key_line.match(own[0].text)) and not cues.variant.search(title)
                lists.append(
                    KeyList(title, own[0].index, own[-1].index, own[0].line.location, keys, repeated, is_key_line)
                )


def _split_at_restarts(entries: Sequence[KeyEntry]) -> Iterator[tuple[dict[str, str], set[str]]]:
    """The keys of each list, and the numbers that it has twice."""
    keys, repeated = dict[str, str](), set[str]()
    for place, (_, number, key) in enumerate(entries):
        again = [entry.number in keys for entry in entries[place : place + 3]]
        if len(again) > 1 and all(again):
            yield keys, repeated
            keys, repeated = {}, set()
        if number in keys:
            repeated.add(number)
        # A number that is there twice with two keys gives neither.
        keys[number] = key if keys.get(number, key) == key else UNKNOWN
    yield keys, repeated
