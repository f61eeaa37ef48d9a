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
from pipeline.models.model import Model
from pipeline.pages.read_pages import read_documents
from pipeline.pages.stored_replies import ReplyStore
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
    """One question as a person typed it."""

    # Relative to the project.
    file: str
    page: PositiveInt
    question: str = Field(min_length=1)
    options: list[str]


@dataclass(frozen=True)
class ReadingScore:
    """How well one model read the transcribed pages."""

    model: str
    questions: int
    found: int
    exact: int
    # Read, but not in the transcription.
    extra: int
    # Edits for each character of the questions that were found.
    character_error: float | None
    faults: list[str]


def score_models(project: Project, transcription: Path, models: list[str]) -> list[ReadingScore]:
    """Score each model, given as "NAME" or "NAME@URL". With none, score the project's own."""
    truth = _read_transcription(transcription, project)
    only: dict[str, set[int]] = defaultdict(set)
    for file, page in truth:
        only[file].add(page)
    files = [
        {"source": SOURCE.name, "sha256": digest_path(project.folder / file), "path": file, "document": file}
        for file in only
    ]
    documents, scores, key_sent_to = pl.DataFrame(files, DOCUMENTS), [], None
    with lock_project(project):
        for trial in _make_trials(project, models):
            model = Model(ReplyStore(trial).model, trial.settings.ocr.base_url)
            # One key must not go to two services. A model whose replies are all stored needs no call.
            is_second_service = bool(model.base_url and model.read_key()) and key_sent_to not in (None, model.address)
            rows, notes = read_documents(documents, trial, pay=False, only=only)
            if rows.filter(reason=Reason.NEEDS_OCR.value).height and model.can_be_asked and not is_second_service:
                key_sent_to = model.address or key_sent_to
                rows, notes = read_documents(documents, trial, pay=True, only=only)
            elif rows.filter(pl.col("page").is_null(), reason=Reason.NEEDS_OCR.value).height:
                how = " to its service's key, and run this again" if is_second_service else ""
                raise UserError(f"{model.name} has not read these pages yet; set {model.key_variable}{how}.")
            for note in notes:
                say(note)
            scores.append(_compare(model.name, truth, rows, project.profile))
    return scores


def _make_trials(project: Project, models: list[str]) -> list[Project]:
    """The project once for each model, with no batches and no fallback model."""
    ocr, changes = project.settings.ocr, list[dict[str, object]]()
    for text in models:
        try:
            name, base_url = ocr.find_service(text)
        except ValueError as error:
            raise UserError(f"--model takes NAME or NAME@URL, but {error}.") from None
        if any(change["model"] == name for change in changes):
            raise UserError(f'Two models are named "{name}", and replies are stored by name; give each its own.')
        own: dict[str, object] = {} if name == ReplyStore(project).model else {"effort": None, "model_args": {}}
        changes.append({"model": name, "base_url": base_url, **own})
    trials = [ocr.model_copy(update={"batch": False, "fallback_model": None, **change}) for change in changes or [{}]]
    return [
        replace(project, settings=project.settings.model_copy(update={"ocr": trial, "sources": (SOURCE,)}))
        for trial in trials
    ]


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


def _compare(model: str, truth: Texts, rows: pl.DataFrame, profile: Profile) -> ReadingScore:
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
    return ReadingScore(model, questions, len(pairs), edits.count(0), items.height - len(pairs), error, faults)
