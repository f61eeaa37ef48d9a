"""Moodle's XML export. Its multiple-choice questions are read, and its other kinds go to the ledger."""

from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element, ParseError, fromstring, tostring

from pipeline.sources.bank.lines import PICTURE, Entry, Stray
from pipeline.sources.bank.markup import mark_keys, name_category, read_markup
from pipeline.util import limits
from schemas.errors import FileError
from schemas.ledger import Reason


def parse_moodle_xml(path: Path) -> Iterator[Entry | Stray]:
    """Each question of the file. Its `line` is its place among them, counted from 1."""
    if path.stat().st_size > limits.MAX_PART_BYTES:
        raise FileError(f"it has more than {limits.MAX_PART_BYTES:,} bytes; export it in parts.", Reason.TOO_LARGE)
    try:
        quiz = fromstring(path.read_bytes().lstrip())
    except (ParseError, ValueError, LookupError) as error:
        raise FileError(f"it is not valid XML ({error}); mend it, or export it again.") from None
    subject, number = None, 0
    for question in quiz.iter("question"):
        if question.get("type") == "category":
            subject = name_category(question.findtext("category/text", ""))
        elif question.get("type"):
            entry = Entry(number := number + 1, subject=subject, source_id=question.findtext("idnumber") or None)
            try:
                _fill(entry, question)
            except RecursionError:
                entry.fault = "its elements nest too deeply."
            yield entry


def _fill(entry: Entry, question: Element) -> None:
    stem = question.find("questiontext")
    kind = "" if stem is None else stem.get("format", "")
    entry.question = _read_text(stem, kind) or _read_text(question.find("name"), "plain")
    entry.question += PICTURE * bool(question.findtext("image", "").strip())
    if question.get("type") != "multichoice":
        entry.fault = f'it is a question of the kind "{question.get("type", "")[:40]}", not a multiple-choice one.'
        return
    answers = question.findall("answer")
    entry.options = [_read_text(answer, answer.get("format", kind)) for answer in answers]
    try:
        entry.marked = mark_keys([float(answer.get("fraction", "0").replace(",", ".")) for answer in answers])
    except ValueError:
        entry.fault = 'the "fraction" of one of its answers is no number.'


def _read_text(element: Element | None, kind: str) -> str:
    text = None if element is None else element.find("text")
    if text is None:
        return ""
    # A file that was typed by hand may have its HTML as elements, and not as text.
    inner = "".join(tostring(child, encoding="unicode") for child in text)
    return read_markup((text.text or "") + inner, "html" if inner else kind)
