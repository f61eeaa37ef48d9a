"""Find options in a table that has a question to each row, and an option to each cell."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from statistics import mean

from normalization.profiles.word_lists import join_words, load_all_words
from pipeline.documents.cues import HAS_WORD, Cues, load_cues
from pipeline.documents.pieces import Piece
from pipeline.documents.runs import Choice, Run
from schemas.words import WordList

# The mark of an option whose column is headed "Correct answer".
RIGHT_COLUMN = "right column"
FEWEST_OPTIONS, MOST_OPTIONS = 3, 6
# The places of the pieces in each column.
TableRow = dict[int, list[int]]


def find_table_runs(pieces: Sequence[Piece], words: WordList) -> list[Run]:
    """A run for each row of such tables. A table that goes on with no header keeps the header before it."""
    tables: dict[int, dict[int, TableRow]] = defaultdict(lambda: defaultdict(lambda: defaultdict(list)))
    for at, piece in enumerate(pieces):
        if cell := piece.line.cell:
            tables[cell.table][cell.row][cell.column].append(at)
    runs: list[Run] = []
    header: dict[int, str] = {}
    if not any(len(row) > FEWEST_OPTIONS for table in tables.values() for row in table.values()):
        return []
    # A university's form has the same header whatever the language of the questions.
    cues = load_cues(join_words((words, load_all_words())))
    for table in tables.values():
        rows = [row for row in table.values() if len(row) > FEWEST_OPTIONS]
        texts = [{column: " ".join(pieces[at].text for at in row[column]) for column in row} for row in rows]
        if texts and _is_header(texts[0], cues):
            header, rows, texts = texts[0], rows[1:], texts[1:]
        elif texts and max(texts[0]) != max(header, default=-1):
            header = {}
        if len(rows) > (0 if header else 2) and (columns := _find_option_columns(texts, header, cues)):
            runs += _make_runs(rows, columns, header, pieces, cues)
    return sorted(runs, key=lambda run: run.first)


def _is_header(row: dict[int, str], cues: Cues) -> bool:
    named = sum(bool(cues.question.match(text) or cues.answer.search(text)) for text in row.values() if len(text) < 40)
    letters = "".join(text[0] for text in row.values() if len(text.rstrip(".)")) == 1).upper()
    return not any(text.rstrip(".)").isdigit() for text in list(row.values())[:1]) and (
        named > 1 or "AB" in letters or _has_one_odd_name(list(row.values())[-4:])
    )


def _has_one_odd_name(names: Sequence[str]) -> bool:
    """In any language, "Right answer" is followed by three or four columns of one other name."""
    bare = [re.sub(r"[\W\d]", "", name).casefold() for name in names]
    return len(bare) > FEWEST_OPTIONS and len(set(bare[1:])) == 1 and bare[0] != bare[1] and min(map(len, bare)) > 3


def _find_option_columns(rows: Sequence[dict[int, str]], header: dict[int, str], cues: Cues) -> list[int]:
    """The columns after the stem's, as far as one that holds keys, grades or explanations."""
    counts = Counter(column for row in rows for column in row)
    cells = {column: [row[column] for row in rows if column in row] for column in sorted(counts)}
    varied = [c for c, texts in cells.items() if 2 * len(set(texts)) > len(texts) > len(rows) / 2]
    worded = [c for c in varied if mean(len(HAS_WORD.findall(text)) for text in cells[c]) >= 3]
    named = [c for c in worded if cues.question.match(header.get(c, ""))]
    if not worded:
        return []
    stem, columns = (named or worded)[0], list[int]()
    for column, texts in cells.items():
        is_short = all(len(text.rstrip(".)")) == 1 for text in texts) and len(header.get(column, "")) != 1
        # After three options, a column named "Correct answer" gives the key again as text.
        is_key = len(columns) >= FEWEST_OPTIONS and 2 * sum(
            row.get(column) in map(row.get, columns) for row in rows
        ) > len(rows)
        if column > stem and (is_short or is_key or cues.explanation.match(header.get(column, ""))) and columns:
            break
        if column > stem and (not is_short or cues.answer.search(header.get(column, "")) is None):
            columns.append(column)
    is_asked = bool(header) or 2 * sum(row.get(stem, "").endswith(("?", ":", "…", "？", "؟")) for row in rows) > len(
        rows
    )
    return columns if is_asked and FEWEST_OPTIONS <= len(columns) <= MOST_OPTIONS else []


def _make_runs(
    rows: Sequence[TableRow], columns: list[int], header: dict[int, str], pieces: Sequence[Piece], cues: Cues
) -> Iterator[Run]:
    names = [header.get(column, "") for column in columns]
    right = [bool(cues.correct.search(name) or cues.bare_answer.fullmatch(name)) for name in names]
    right = [is_right and not cues.wrong.search(name) for is_right, name in zip(right, names, strict=True)]
    if not any(right) and _has_one_odd_name(names):
        right[0] = not cues.wrong.search(names[0])
    for row in rows:
        filled = [column for column in columns if column in row]
        if len(filled) < 2 or min(row) >= filled[0]:
            continue
        choices = [
            Choice([pieces[at] for at in row[column]], mark=RIGHT_COLUMN if is_right and sum(right) == 1 else "")
            for column, is_right in zip(columns, right, strict=True)
            if column in row
        ]
        run = Run("cell", row[filled[0]][0], row[filled[-1]][-1], choices)
        keys = [column for column in row if column > columns[-1] and cues.answer.search(header.get(column, ""))]
        run.key = pieces[row[keys[0]][0]] if len(keys) == 1 else None
        if filled != columns[: len(filled)]:
            run.doubt = "one of its options' cells is empty"
        yield run
