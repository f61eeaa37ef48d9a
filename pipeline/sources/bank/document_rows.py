"""Turn what the document parser found into a bank's rows."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from pipeline.documents.cues import load_cues
from pipeline.documents.lines import Line
from pipeline.documents.results import FoundQuestion, ParsedDocument, Stretch
from schemas.ledger import Reason
from schemas.profile import Profile

EXCERPT_CHARS = 60


def list_rows(
    document: ParsedDocument, lines: Sequence[Line], name: str, waiting: Mapping[int, tuple[Reason, str]]
) -> Iterator[dict[str, object]]:
    """A row for each question and for each stretch of other text, in the order of the file. Furniture is one row.

    `waiting` says why a model has not yet sorted a line.
    """
    furniture = [stretch for stretch in document.stretches if stretch.is_furniture]
    stretches = [stretch for stretch in document.stretches if not stretch.is_furniture]
    found: list[FoundQuestion | Stretch] = [*document.questions, *stretches, *furniture[:1]]
    for part in sorted(found, key=lambda part: part.lines.start):
        row = _describe_question(part) if isinstance(part, FoundQuestion) else _describe_stretch(part, len(furniture))
        reason, cause = waiting.get(part.lines.start, (Reason.NEEDS_OCR, ""))
        # With no model at hand, the text is held for a person, and nothing waits.
        if part.unsettled and reason is not Reason.NEEDS_OCR:
            row |= {"reason": reason, "detail": f"{row['detail']} A model has not seen it, as {cause}."}
        yield row | {"location": f"{name}, {lines[part.lines.start].location}"}


def _describe_question(question: FoundQuestion) -> dict[str, object]:
    return {
        "question": f"{question.passage}\n\n{question.stem}" if question.passage else question.stem,
        "options": question.options,
        "option_labels": question.labels if any(question.labels) else None,
        "marked": question.marked,
        "key_evidence": question.key_evidence,
        "number": question.number,
        "needs_figure": question.needs_figure,
        "reason": question.reason,
        "detail": question.doubt and f"{question.doubt}.",
    }


def _describe_stretch(stretch: Stretch, furniture: int) -> dict[str, object]:
    excerpt = " ".join(stretch.text[:EXCERPT_CHARS].split())
    if stretch.unsettled:
        return {"reason": Reason.UNREADABLE_QUESTION, "detail": f'"{excerpt}" may be a question, but shows no options.'}
    if stretch.is_furniture:
        detail = f'{furniture:,} lines such as "{excerpt}" are page numbers, running heads or explanations.'
        return {"reason": Reason.NO_QUESTIONS, "detail": detail}
    return {"reason": Reason.NO_QUESTIONS, "detail": f'"{excerpt}" is part of no question.'}


def advise_on_keys(document: ParsedDocument, path: Path, name: str, profile: Profile) -> str | None:
    """What to tell the user about a file whose keys are not read. A setting is named only on evidence."""
    if doubt := next((q.doubt for q in document.questions if q.doubt and "; set letters" in q.doubt), None):
        return f"{name}: {doubt}."
    if any(question.marked or question.reason is Reason.UNCLEAR_KEY for question in document.questions):
        return None
    is_for_keys = load_cues(profile.words).key_heading.search
    beside = sorted(file.name for file in path.parent.iterdir() if file != path)
    if keys := next((file for file in beside if is_for_keys(file.replace("_", " "))), None):
        return f"{name} gives no keys; if {keys} beside it has them, name that file in the source's `keys` setting."
    if document.sign_of_first:
        return (
            f'{name} gives no keys, and {document.sign_of_first}; if the first is always right, set answer = "first".'
        )
    return f"{name} gives no keys, so its questions go to annotators; if another file has them, name it in `keys`."
