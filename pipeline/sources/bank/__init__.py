"""Questions from a document: plain text, Markdown, DOCX, ODT, RTF, or a folder of them.

The document parser learns each file's layout and weighs its keys. GIFT and Moodle XML have their own readers.
"""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Literal

import polars as pl

from normalization.grammar.option_labels import LabelGrammar
from pipeline.documents.formats import read_lines
from pipeline.documents.lines import Line
from pipeline.documents.model_fallback import ModelFallback
from pipeline.documents.parser import parse_document
from pipeline.documents.reading_model import BANK_LINES
from pipeline.project import Project
from pipeline.sources import table
from pipeline.sources.bank import gift
from pipeline.sources.bank.document_rows import advise_on_keys, list_rows
from pipeline.sources.bank.lines import LOST, PICTURE, Entry, Stray, restore_lines
from pipeline.sources.bank.moodle_xml import parse_moodle_xml
from pipeline.sources.disk import find_files, read_files
from pipeline.sources.key_files import read_key_file
from pipeline.sources.path_labels import label_by_path
from pipeline.sources.rows import REMARK, SUMMARY, finish_rows, tabulate_fields
from pipeline.sources.table.settings import TableSource
from pipeline.util.text_files import Encoding, read_text
from schemas.errors import FileError, UserError
from schemas.ledger import Reason
from schemas.source import Letters, Source

SUFFIXES = (".txt", ".gift", ".aiken", ".md", ".markdown", ".docx", ".odt", ".rtf", ".xml")
GIFT_ANSWERS = re.compile(r"\{\s*+[=~]")


class Settings(Source):
    """The settings of a `bank` source."""

    path: str
    """A document or a folder of documents, relative to the project or absolute."""
    keys: str | None = None
    """A separate file that lists the keys by question number. It may be a document, a PDF or a table."""
    dialect: Literal["tags", "mytestx", "dollars", "gift", "aiken"] | None = None
    """Use "gift" to read a file as GIFT. Any other value reads it as a document, whose layout is found by itself."""
    encoding: Encoding = "utf-8"
    """The code page of text files, such as "cp1251". A byte order mark overrules it."""
    letters: Letters | None = None
    """The alphabet of the labels and keys, such as "АБВГД". Latin letters are always understood."""


def read(source: Settings, project: Project) -> pl.DataFrame:
    """Read each of the source's files."""
    files, keys = find_files(project.folder / source.path, SUFFIXES, project.folder), list[Line]()
    if source.keys:
        key_file = project.folder / source.keys
        keys = read_key_file(key_file, project.folder, source.encoding)
        files = {name: path for name, path in files.items() if path.resolve() != key_file.resolve()}
        if len(files) != 1:
            raise UserError("`keys` gives the keys of one document; let `path` name that document, and not a folder.")

    fallback = ModelFallback(project, BANK_LINES)

    def read_one(path: Path, name: str) -> pl.DataFrame:
        suffix = path.suffix.lower()
        if suffix == ".xml":
            rows = _tabulate(list(parse_moodle_xml(path)), f"{name}, question", "Moodle XML")
        elif suffix in (*table.SUFFIXES, *table.SCRIPTS) or (
            suffix == ".txt" and table.is_script(read_text(path, source.encoding))
        ):
            settings = TableSource.model_validate(
                source.model_dump(include=TableSource.model_fields.keys() - {"columns"})
            )
            rows = table.read_with_keys(path, name, settings, LabelGrammar(project.profile, source.letters))
        else:
            rows = _read_document(read_lines(path, source.encoding), keys, path, name, source, fallback)
        rows = rows if source.subject else label_by_path(rows, path, project.folder / source.path, project.labeller)
        return rows.with_columns(document=pl.lit(path.name))

    rows = read_files(files, read_one)
    # Questions that stay out of the release are not worth paying for, and may not be ours to send.
    if project.request.may_pay and source.redistributable and fallback.ask():
        rows = read_files(files, read_one)
    if source.redistributable and (rest := fallback.describe_rest()):
        rows = rows.with_columns(rows[REMARK].clone().scatter(0, " ".join(filter(None, (rows[REMARK][0], rest)))))
    return finish_rows(rows, source, project.profile)


def _read_document(
    lines: list[Line], keys: list[Line], path: Path, name: str, source: Settings, fallback: ModelFallback
) -> pl.DataFrame:
    is_gift = source.dialect == "gift" or (source.dialect is None and path.suffix.lower() == ".gift")
    if is_gift:
        return _read_gift(lines, name)
    profile, is_first = fallback.project.profile, source.answer == "first"
    parse = partial(parse_document, lines, profile, keys=keys, first_is_key=is_first, letters=source.letters)
    document = parse()
    answers = 0 if source.dialect else len(GIFT_ANSWERS.findall("\n".join(line.text for line in lines)))
    if 2 * answers > len(document.questions):
        return _read_gift(lines, name)
    document, waiting = fallback.settle(document, lines, parse, name)
    if not document.questions and not any(stretch.unsettled for stretch in document.stretches):
        raise FileError(
            "it holds no questions with options; docs/documents.md shows what is read.", Reason.NO_QUESTIONS
        )
    advice = None if source.answer or not document.questions else advise_on_keys(document, path, name, profile)
    return tabulate_fields(list_rows(document, lines, name, waiting)).with_columns(
        pl.lit(advice, pl.String).alias(REMARK),
        pl.lit("\n  ".join([f"{name}:", *document.summary]) if document.summary else None, pl.String).alias(SUMMARY),
    )


def _read_gift(lines: Sequence[Line], name: str) -> pl.DataFrame:
    return _tabulate(gift.parse_gift(restore_lines(lines)), f"{name}, {lines[0].unit if lines else ''}", "gift")


def _tabulate(found: Sequence[Entry | Stray], place: str, dialect: str) -> pl.DataFrame:
    if not any(isinstance(entry, Entry) and entry.options for entry in found):
        raise FileError(f"it holds no multiple-choice questions in the {dialect} dialect.", Reason.NO_QUESTIONS)
    return tabulate_fields(_describe(found, place))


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
