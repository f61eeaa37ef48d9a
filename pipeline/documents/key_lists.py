"""Find lists and grids of keys: "1-B, 2-C", a key to a line, or a row of numbers over a row of letters."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby

from pipeline.documents.cues import Cues
from pipeline.documents.lines import FIGURE, Link
from pipeline.documents.pieces import Piece

LETTER = r"[^\W\d_\u4e00-\u9fff](?![^\W\d_])"
LETTERS = rf"[(\[]?(?:{LETTER}(?:\s?[,;/&+]\s?{LETTER}){{0,5}}|[A-H]{{2,5}}(?!\w)|[А-Е]{{2,5}}(?!\w))[)\]]?"
# What stands in the place of a key that was withdrawn.
VOID = r"[*?×]|[-–—](?=\s+\d|$)"
SIGN = r"[.):=：、．）\-–—→]"
PAIR = re.compile(
    rf"(?:[^\W\d_]{{1,12}}\.?\s?)??[№#(]?(?P<number>\d{{1,5}}(?:\.\d{{1,3}}(?=\D{{1,4}}{LETTER}))?)(?!\d)"
    rf"(?:\s*{SIGN}{{1,2}}\s*\(?(?P<digit>[1-9])\)?(?!\d)|\s*{SIGN}{{0,2}}\s*(?P<key>{LETTERS}|{VOID}))[\s.,;，；、|]*"
)
# "1-5: BCADA"
BLOCK = re.compile(r"(\d{1,4})\s?[-–—~～]{1,2}\s?(\d{1,4})\s*[.:：、]?\s*((?:[A-Ha-h][ ,]?){2,20})[\s.,;，；]*")
# "12. B) text", "Câu 12: Đáp án B", with anything after it.
LONG_ENTRY = re.compile(
    rf"(?:[^\W\d_]{{1,12}}\.?\s?)?[№#(]?(?P<number>\d{{1,5}})(?P<sign>\s*{SIGN}{{1,2}}|\t)?\s*(?P<rest>\S.*)?"
)
OPENS_WITH_LABEL = re.compile(rf"[(\[]?{LETTER}(?:[)\]]|\s?[.:\-–—](?:\s|$)|\s\(|\t|$)")
FIRST_OPTION, SECOND_OPTION = re.compile(r"\W{0,3}[AaАа][.)、]"), re.compile(r"\W{0,3}[BbБбВ][.)、]")
KEY_CELL = re.compile(rf"{LETTERS}\.?|[1-9]|{VOID}")
# A list that has no heading must be longer than a question's options.
FEWEST_UNHEADED = 7
MAX_EXPLANATION_LINES = 30
MAX_ROW_CHARS = 20_000
MAX_HEADING_CHARS = 100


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

    @property
    def has_texts(self) -> bool:
        """Whether most of its keys have words, and may be the texts of options."""
        return 2 * sum(len(key) > 4 for key in self.keys.values()) > len(self.keys)


@dataclass(slots=True)
class _TextRow:
    """A line, or a table's row, with its cells by column."""

    pieces: list[Piece]
    cells: dict[int, str]
    text: str


# The name of its paper if a grid gives one, a number, and its key.
Entry = tuple[str, str, str]


def find_key_lists(
    pieces: Sequence[Piece], cues: Cues, *, is_key_file: bool = False
) -> tuple[list[KeyList], list[Piece]]:
    """The lists, and the pieces that are in none. In a key file, a list needs no heading and may have any length."""
    rows = _list_rows(pieces)
    lists: list[KeyList] = []
    used: set[int] = set()
    announcing = {id(row) for row in rows if len(row.text) <= MAX_HEADING_CHARS and _is_heading(row.text, cues)}
    at = done = 0
    is_headed = is_key_file
    has_pairs = is_key_file and 3 * sum(bool(_read_pairs(row.text, cues, may_lead=True)) for row in rows) > len(rows)
    while at < len(rows):
        entries, end = _read_region(rows, at, cues)
        above = [row for row in rows[max(done, at - 3) : at] if len(row.text) <= MAX_HEADING_CHARS]
        headings = [row for row in above if id(row) in announcing]
        is_headed = is_key_file or (is_headed and at - done <= 3) or bool(headings)
        if is_headed and (is_key_file or headings or at - done <= 1) and _is_cut_short(rows, entries, end):
            longer = _read_long_entries(rows, at, cues, any_text=is_key_file and not has_pairs)
            entries, end = max((entries, end), longer, key=lambda found: len(found[0]))
        has_lead = bool(entries and cues.key_heading.match(rows[at].text))
        if not entries or not _is_list(entries, is_headed or has_lead, is_last=end == len(rows)):
            at = max(at + 1, end)
            continue
        # The lines above are its heading from the first that says "Answers", or that names a variant.
        named = [row for row in above if row in headings or cues.variant.search(row.text)]
        top = at - len(above) + above.index(named[0]) if named and above == rows[at - len(above) : at] else at
        heading = "\n".join(row.text for row in (above if is_key_file else rows[top:at]))
        lead = rows[at].text.partition(":")[0] if cues.variant.search(rows[at].text.partition(":")[0]) else ""
        own = [piece for row in rows[top:end] for piece in row.pieces]
        used.update(map(id, own))
        lists += _split_lists(entries, f"{heading}\n{lead}".strip(), own, lists)
        at = done = end
        is_headed = True
    return lists, [piece for piece in pieces if id(piece) not in used] if used else list(pieces)


def _is_cut_short(rows: Sequence[_TextRow], entries: Sequence[Entry], end: int) -> bool:
    """Whether a list of bare keys may go on with entries that have words, or with explanations between them."""
    if not entries:
        return True
    later = (LONG_ENTRY.fullmatch(row.text) for row in rows[end : end + MAX_EXPLANATION_LINES])
    return any(match and int(match["number"]) - 1 == int(entries[-1][1].partition(".")[0]) for match in later)


def _list_rows(pieces: Sequence[Piece]) -> list[_TextRow]:
    rows = []
    for _, group in groupby(pieces, key=lambda piece: piece.row or id(piece)):
        own, cells = list(group), dict[int, str]()
        for piece in own if own[0].row else ():
            column = piece.line.cell.column if piece.line.cell else 0
            cells[column] = f"{cells[column]} {piece.text}" if column in cells else piece.text
        # A stamp or a watermark may lie over the keys.
        cells = {column: text for column, typed in cells.items() if (text := typed.replace(FIGURE, "").strip())}
        rows.append(_TextRow(own, cells, "\t".join(cells.values()) if cells else own[0].text.strip(FIGURE)))
    return rows


def _is_heading(text: str, cues: Cues) -> bool:
    """Whether a line announces keys: not "Answer: B", and not a stem or an option that has the word."""
    if not cues.key_heading.search(text) or text.endswith("?") or re.match(r"\W*\w{1,3}[.)]", text):
        return False
    key = cues.key_line.match(text)
    return not key or not key["key"].strip() or bool(cues.variant.search(text))


def _is_list(entries: Sequence[Entry], is_headed: bool, *, is_last: bool) -> bool:
    numbers = [tuple(map(int, number.split("."))) for _, number, _ in entries]
    known = set(numbers)
    steps = sum((*number[:-1], number[-1] + 1) in known for number in numbers)
    if len(entries) < 2 or steps < (len(entries) - 1) / 2:
        return False
    if any(key.isdecimal() for *_, key in entries) and not is_headed:
        return len(entries) >= 2 * FEWEST_UNHEADED
    return is_headed or len(known) >= FEWEST_UNHEADED or (is_last and len(entries) > 2)


def _read_region(rows: Sequence[_TextRow], at: int, cues: Cues) -> tuple[list[Entry], int]:
    """The entries of the rows from `at` that hold nothing but keys, and the place after them."""
    entries: list[Entry] = []
    start = at
    while at < len(rows):
        if rows[at].pieces[0].link is Link.WRAPPED and at == start and len(rows[at].text) < 8:
            break
        found, end = _read_grid(rows, at, cues)
        if not found:
            found, end = _read_pairs(rows[at].text, cues, may_lead=at == start), at + 1
        if not found:
            break
        entries += found
        at = end
    return entries, at


def _read_pairs(text: str, cues: Cues, *, may_lead: bool) -> list[Entry]:
    """The entries of a row that is all numbers with their keys."""
    if len(text) > MAX_ROW_CHARS or not re.search(r"\d", text[:MAX_HEADING_CHARS]):
        return []
    lead, colon, _ = text[:MAX_HEADING_CHARS].replace("：", ":").partition(":")
    has_lead = may_lead and colon and (cues.key_heading.search(lead) or cues.variant.search(lead))
    place, entries = len(lead) + 1 if has_lead else 0, list[Entry]()
    place += len(text[place:]) - len(text[place:].lstrip())
    while place < len(text):
        if (block := BLOCK.match(text, place)) and len(letters := re.findall(r"\w", block[3])) > 1:
            numbers = range(int(block[1]), int(block[2]) + 1)
            # With a letter too few or too many, none can be placed.
            keys = letters if len(letters) == len(numbers) else ["?"] * min(len(numbers), 20)
            entries += [("", str(number), key) for number, key in zip(numbers, keys, strict=False)]
            place = block.end()
        elif (pair := PAIR.match(text, place)) and not (pair["digit"] and re.fullmatch(r"\d+\.\d\W*", pair[0])):
            entries.append(("", _name_number(pair["number"]), pair["key"] or pair["digit"]))
            place = pair.end()
        else:
            return []
    return entries


def _split_cells(row: _TextRow) -> dict[int, str]:
    return row.cells or dict(enumerate(re.sub(r",\s+", ",", row.text).replace("|", " ").split()))


def _read_grid(rows: Sequence[_TextRow], at: int, cues: Cues) -> tuple[list[Entry], int]:
    """A row of numbers over one row of keys, or over one for each variant. Or the same, turned on its side."""
    if len(rows[at].text) > MAX_ROW_CHARS or len(re.findall(r"\d+", rows[at].text[:200])) < 2:
        return [], at
    cells = _split_cells(rows[at])
    numbers = {column: text.rstrip(".)") for column, text in cells.items() if text.rstrip(".)").isdecimal()}
    values = [int(number[:6]) for number in numbers.values()]
    if len(values) < 2 or len(cells) - len(values) > 3 or values != list(range(values[0], values[0] + len(values))):
        return _read_columns(rows, at, cues)
    named: list[tuple[str, list[str]]] = []
    for row in rows[at + 1 : at + 30]:
        below = _split_cells(row)
        if row.cells and rows[at].cells:
            keys = [below.get(column, "?") for column in numbers]
            name = " ".join(text for column, text in below.items() if column < min(numbers))
        else:
            keys, name = list(below.values())[-len(numbers) :], " ".join(list(below.values())[: -len(numbers)])
        is_counting = keys == [str(number) for number in range(values[-1] + 1, values[-1] + 1 + len(keys))]
        if len(keys) != len(numbers) or is_counting or not all(map(KEY_CELL.fullmatch, keys)) or set(keys) == {"?"}:
            break
        if re.fullmatch(LETTER, name.rpartition(" ")[2]) and not cues.variant.search(name):
            break
        named.append((name, keys))
    entries = [
        (name or f"row {place}" if len(named) > 1 else "", str(number), key)
        for place, (name, keys) in enumerate(named, 1)
        for number, key in zip(values, keys, strict=True)
    ]
    return (entries, at + 1 + len(named)) if entries else _read_columns(rows, at, cues)


def _read_columns(rows: Sequence[_TextRow], at: int, cues: Cues) -> tuple[list[Entry], int]:
    """A header that names variants, over rows that each give a number and a key for every variant."""
    names = list(rows[at].cells.values()) or rows[at].text.split("\t")
    entries: list[Entry] = []
    end = at + 1
    while len(names) > 1 and end < len(rows):
        number, *keys = _split_cells(rows[end]).values() or [""]
        is_keys = len(keys) > 1 and all(re.fullmatch(rf"{LETTERS}|{VOID}", key) for key in keys)
        if not number.rstrip(".)").isdecimal() or not is_keys or len(keys) not in (len(names), len(names) - 1):
            break
        own = names[-len(keys) :]
        entries += [(name, _name_number(number.rstrip(".)")[:6]), key) for name, key in zip(own, keys, strict=True)]
        end += 1
    return (entries, end) if end > at + 2 else ([], at)


def _read_long_entries(rows: Sequence[_TextRow], at: int, cues: Cues, *, any_text: bool) -> tuple[list[Entry], int]:
    """Entries that go on after their key, perhaps with lines of explanation: "12. B) Volga. It flows…".

    With `any_text`, an entry may also be the text of the right option.
    """
    entries: list[Entry] = []
    end = at
    for place in range(at, len(rows)):
        text = rows[place].text
        match = LONG_ENTRY.fullmatch(text)
        if match and (not entries or 0 < int(match["number"]) - int(entries[-1][1]) <= 3):
            key = _find_key(match["rest"] or "", _text_at(rows, place + 1), cues)
            is_text = any_text and match["rest"] and text[0].isdigit() and match["sign"]
            if key or is_text:
                entries.append(("", _name_number(match["number"]), key or match["rest"]))
                end = place + 1 + bool(key and key not in text)
                continue
        # Options show that these are questions again.
        is_option = place >= end and FIRST_OPTION.match(text) and SECOND_OPTION.match(_text_at(rows, place + 1))
        starts_again = match and match["number"] == "1" and (place == end or cues.variant.search(rows[place - 1].text))
        if is_option:
            entries, end = entries[:-1], at if len(entries) < 4 else end - 1
        if not entries or place - end > MAX_EXPLANATION_LINES or is_option or starts_again:
            break
    else:
        end = len(rows) if entries else at
    return (entries, end) if len(entries) > 2 else ([], at)


def _find_key(rest: str, below: str, cues: Cues) -> str | None:
    """The key after an entry's number, or in a key line under it."""
    for text in (rest, below):
        inner = cues.key_in_line.search(text[:MAX_HEADING_CHARS]) or cues.keys_in_line.search(text[:MAX_HEADING_CHARS])
        if key := cues.key_line.match(text):
            return key["key"] or None
        if inner and (text is rest or not LONG_ENTRY.fullmatch(text)):
            return text[inner.end() :].strip(" ;") or None
        if OPENS_WITH_LABEL.match(text) and (text is rest or (not rest and len(text) < 4)):
            return text.partition("\t")[0]
    return None


def _text_at(rows: Sequence[_TextRow], place: int) -> str:
    return rows[place].text if place < len(rows) else ""


def _name_number(digits: str) -> str:
    return ".".join(str(int(part)) for part in digits.split("."))


def _split_lists(
    entries: Sequence[Entry], heading: str, own: Sequence[Piece], earlier: list[KeyList]
) -> Iterator[KeyList]:
    """One list for each variant, and a new one where the numbers start again. A list may go on with an earlier one."""
    first, last = own[0], own[-1]
    for name, group in groupby(sorted(entries, key=lambda entry: entry[0]), key=lambda entry: entry[0]):
        pairs = [(number, key) for _, number, key in group]
        current = KeyList(name or heading, first.index, last.index, first.line.location)
        before = earlier[-1] if earlier and not name and first.index - earlier[-1].last_line <= 4 else None
        if before and not before.keys.keys() & dict(pairs).keys():
            current, before.last_line = before, last.index
        for place, (number, key) in enumerate(pairs):
            again = [other in current.keys for other, _ in pairs[place : place + 3]]
            if len(again) > 1 and all(again):
                yield from () if current is before else (current,)
                current = KeyList("", first.index, last.index, first.line.location)
            # A number that is there twice with two keys gives neither.
            current.keys[number] = key if current.keys.get(number, key) == key else "?"
        yield from () if current is before else (current,)
