"""Questions from a bank in text or DOCX: <question> and <variant> tags, MyTestX, $$$, GIFT or Aiken.

A key is what the bank marks. A bank that lists the right option first says so with `answer = "first"`.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Literal

import polars as pl

from pipeline.project import Project
from pipeline.sources.bank import aiken, gift, marks
from pipeline.sources.bank.lines import LOST, PICTURE, Entry, Line, Stray, show_lines
from pipeline.sources.bank.word import read_document
from pipeline.sources.disk import find_files, read_files
from pipeline.sources.letters import Alphabets, Letters
from pipeline.sources.rows import REMARK, finish_rows, tabulate_fields
from pipeline.util.text_files import Encoding, read_text
from schemas.errors import FileError
from schemas.ledger import Reason
from schemas.source import Source

SUFFIXES = (".txt", ".gift", ".aiken", ".docx")
USUAL_SHARE = 0.8
Dialect = Literal["tags", "mytestx", "dollars", "gift", "aiken"]
# What each dialect has about once in a question.
SIGNATURES: dict[Dialect, re.Pattern[str]] = {
    "tags": re.compile(r"< ?question ?\d{0,6} ?>", re.IGNORECASE),
    "gift": re.compile(r"\{\s*+[=~]"),
    "mytestx": re.compile(r"^[ \t]*+[#?].*+\n(?:(?![ \t]*+[#?+-]).*+\n){0,20}+[ \t]*+[+-]", re.MULTILINE),
    "dollars": re.compile(r"^[ \t]*+\${3}.*+\n(?:(?![ \t]*+\$).*+\n){0,20}+[ \t]*+\$", re.MULTILINE),
}


class Settings(Source):
    path: str
    dialect: Dialect | None = None
    encoding: Encoding = "utf-8"
    letters: Letters | None = None


def read(source: Settings, project: Project) -> pl.DataFrame:
    alphabets = Alphabets(project.profile, source.letters)

    def read_one(path: Path, name: str) -> pl.DataFrame:
        is_word = path.suffix.lower() == ".docx"
        lines = read_document(path) if is_word else split_lines(read_text(path, source.encoding))
        found = parse_bank(lines, alphabets, source.dialect)
        rows = tabulate_fields(_describe(found, f"{name}, {'paragraph' if is_word else 'line'}"))
        if not source.answer and not any(isinstance(entry, Entry) and entry.marked for entry in found):
            remark = f'{name} marks no option as right; if the first one always is, set answer = "first".'
            rows = rows.with_columns(pl.lit(remark).alias(REMARK))
        return rows.with_columns(document=pl.lit(path.name))

    rows = read_files(find_files(project.folder / source.path, SUFFIXES, project.folder), read_one)
    return finish_rows(rows, source, project.profile)


def split_lines(text: str) -> list[Line]:
    # Files that were joined have a byte order mark in the middle.
    lines = text.replace("\N{ZERO WIDTH NO-BREAK SPACE}", "").split("\n")
    return [Line(number, line.rstrip()) for number, line in enumerate(lines, 1)]


def parse_bank(lines: Sequence[Line], alphabets: Alphabets, dialect: Dialect | None = None) -> list[Entry | Stray]:
    match dialect or _find_dialect(lines, alphabets):
        case "tags":
            found = marks.parse_tags(show_lines(lines, marks.TAG_MARKER))
        case "mytestx":
            found = marks.parse_signs(show_lines(lines, marks.SIGN))
        case "dollars":
            found = marks.parse_dollars(show_lines(lines, marks.DOLLARS))
        case "gift":
            found = gift.parse_gift(show_lines(lines, gift.MARKER))
        case "aiken":
            found = aiken.parse_aiken(show_lines(lines, aiken.MARKER), alphabets)
    entries = [entry for entry in found if isinstance(entry, Entry)]
    _doubt_lost_marks(entries)
    if not any(entry.options for entry in entries):
        raise FileError(
            f"it holds no questions {f'in the {dialect} dialect' if dialect else 'in a known dialect'}; "
            "docs/files.md shows each, and the `dialect` setting chooses one.",
            Reason.NO_QUESTIONS,
        )
    return found


def _find_dialect(lines: Sequence[Line], alphabets: Alphabets) -> Dialect:
    text = "\n".join(line.text for line in show_lines(lines, marks.SIGN))
    counts = {dialect: len(signature.findall(text)) for dialect, signature in SIGNATURES.items()}
    best = max(counts, key=counts.__getitem__)
    firsts = {"a", *(row[0] for row in alphabets.own)}
    # Any bank may have lettered lists inside its questions, so only many more of them outweigh its marks.
    lettered = (aiken.MARKER.match(f"{line.label} {line.text}") for line in lines)
    return (
        best if 2 * counts[best] > sum(bool(match and match[2].casefold() in firsts) for match in lettered) else "aiken"
    )


def _doubt_lost_marks(entries: Sequence[Entry]) -> None:
    """An option that lost its mark joins the line above. If it was the first, a wrong one would become the key."""
    for usual, count in Counter(len(entry.options) for entry in entries).most_common(1):
        for entry in entries if count >= USUAL_SHARE * len(entries) else ():
            if 0 < len(entry.options) < usual and any("\n" in text for text in (entry.question, *entry.options)):
                entry.fault = f"it has {len(entry.options)} options, not the usual {usual}, and a line with no mark."


def _describe(found: Sequence[Entry | Stray], place: str) -> Iterator[dict[str, object]]:
    for entry in found:
        row: dict[str, object] = {"location": f"{place} {entry.line}"}
        if isinstance(entry, Stray):
            excerpt = " ".join(_strip_marks(entry.text[:60]).split())
            yield row | {"reason": Reason.NO_QUESTIONS, "detail": f'"{excerpt}" is part of no question.'}
            continue
        text = "".join((entry.question, *entry.options))
        if entry.fault:
            row |= {"reason": Reason.MALFORMED_ROW, "detail": entry.fault}
        elif LOST in text:
            detail = "it has an equation, symbol, list number or struck-out text that cannot be read; retype it."
            row |= {"reason": Reason.DAMAGED_TEXT, "detail": detail}
        yield row | {
            "source_id": entry.source_id,
            "question": _strip_marks(entry.question),
            "options": list(map(_strip_marks, entry.options)),
            "marked": entry.marked,
            "number": entry.number,
            "subject": entry.subject,
            "needs_figure": PICTURE in text,
        }


def _strip_marks(text: str) -> str:
    return text.replace(PICTURE, "").replace(LOST, "\N{REPLACEMENT CHARACTER}").strip()
