"""Score the reading of a few pages against a person's transcription.

Both sides are cleaned first, so only errors that would reach a release count. A question is found if one read from
its page differs from it in at most half of its characters, options included and in their order.
"""

from collections import defaultdict
from dataclasses import dataclass, replace
from pathlib import Path

import polars as pl
from pydantic import BaseModel, Field, PositiveInt, ValidationError
from rapidfuzz.distance import Levenshtein

from normalization import clean
from pipeline.pages.fingerprint import find_key
from pipeline.pages.read_pages import read_documents
from pipeline.pages.stored_replies import Store
from pipeline.project import Project, lock_project
from pipeline.util.files import digest_path
from pipeline.util.terminal import say
from schemas.errors import UserError
from schemas.ledger import Reason
from schemas.profile import Profile
from schemas.settings import describe
from schemas.source import SourceEntry
from schemas.tables import DOCUMENTS

SOURCE = SourceEntry(name="transcribed", adapter="pdf")
MAX_DIFFERENCE = 0.5
Texts = dict[tuple[str, int], list[str]]


class Transcribed(BaseModel):
    # Relative to the project.
    file: str
    page: PositiveInt
    question: str = Field(min_length=1)
    options: list[str]


@dataclass(frozen=True)
class Score:
    model: str
    questions: int
    found: int
    exact: int
    # Read, but not in the transcription.
    extra: int
    # Edits for each character of the questions that were found.
    character_error: float | None
    faults: list[str]


def score_models(project: Project, transcription: Path, models: list[str]) -> list[Score]:
    truth = _read_transcription(transcription, project)
    only: dict[str, set[int]] = defaultdict(set)
    for file, page in truth:
        only[file].add(page)
    files = [
        {"source": SOURCE.name, "sha256": digest_path(project.folder / file), "path": file, "document": file}
        for file in only
    ]
    scores = []
    with lock_project(project):
        for model in models or [Store(project).model]:
            ocr = project.settings.ocr.model_copy(update={"batch": False} | ({"model": model} if models else {}))
            trial = replace(project, settings=project.settings.model_copy(update={"ocr": ocr, "sources": (SOURCE,)}))
            rows, notes = read_documents(pl.DataFrame(files, DOCUMENTS), trial, pay=True, only=only)
            if not find_key() and rows.filter(pl.col("page").is_null(), reason=Reason.NEEDS_OCR.value).height:
                raise UserError(f"{model} has not read these pages yet; set ANTHROPIC_API_KEY.")
            for note in notes:
                say(note)
            scores.append(_compare(model, truth, rows, project.profile))
    return scores


def _read_transcription(path: Path, project: Project) -> Texts:
    truth: Texts = defaultdict(list)
    for number, line in enumerate(path.read_bytes().removeprefix(b"\xef\xbb\xbf").splitlines(), 1):
        if not line.strip():
            continue
        try:
            entry = Transcribed.model_validate_json(line)
        except ValidationError as error:
            raise UserError(f"{path}, line {number}: {describe(error)}") from None
        if not (project.folder / entry.file).is_file():
            raise UserError(f"{path}, line {number}: there is no {project.folder / entry.file}.")
        truth[entry.file, entry.page].append(_write_out(entry.question, entry.options, project.profile))
    if not truth:
        raise UserError(f"{path} has no questions.")
    return truth


def _write_out(question: str, options: list[str], profile: Profile) -> str:
    return " | ".join(" ".join(clean(text, profile).split()) for text in (question, *options))


def _compare(model: str, truth: Texts, rows: pl.DataFrame, profile: Profile) -> Score:
    read: Texts = defaultdict(list)
    items = rows.filter(pl.col("reason").is_null())
    for file, page, question, options in items.select("document", "page", "question", "options").iter_rows():
        read[file, page].append(_write_out(question, options, profile))

    faults, pairs = rows["detail"].drop_nulls().to_list(), []
    for (file, page), texts in truth.items():
        wanted, given = dict(enumerate(texts)), dict(enumerate(read[file, page]))
        nearest = sorted((Levenshtein.normalized_distance(wanted[a], given[b]), a, b) for a in wanted for b in given)
        for difference, a, b in nearest:
            if difference <= MAX_DIFFERENCE and a in wanted and b in given:
                pairs.append((wanted.pop(a), given.pop(b)))
        faults += [f"{file}, page {page}: not found: {text}" for text in wanted.values()]
    edits = [Levenshtein.distance(*pair) for pair in pairs]
    error = sum(edits) / sum(len(text) for text, _ in pairs) if pairs else None
    questions = sum(map(len, truth.values()))
    return Score(model, questions, len(pairs), edits.count(0), items.height - len(pairs), error, faults)
