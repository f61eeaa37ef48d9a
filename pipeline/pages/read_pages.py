"""Classify and extract on lists of pages, for the stages and for the commands that run them outside a build."""

from collections.abc import Collection, Mapping

import polars as pl

from pipeline.pages.asking import Asked, ask_about
from pipeline.pages.page import Page
from pipeline.pages.questions import read_questions
from pipeline.pages.rendering import render_documents
from pipeline.pages.stored_replies import Store
from pipeline.project import Project
from pipeline.sources.rows import ROWS
from pipeline.util.terminal import phrase_count
from schemas.ledger import Reason
from schemas.replies import Classification

KINDS = {
    "english_only": (Reason.ENGLISH_ONLY, "the model found only English on it"),
    "answer_key": (Reason.ANSWER_KEY_PAGE, "the model took it for an answer key"),
    "other": (Reason.NO_QUESTIONS, "the model found no multiple-choice questions on it"),
}


def classify_pages(pages: list[Page], project: Project, *, pay: bool) -> tuple[list[Page], Asked]:
    """The same pages, with a reason on each that is not known to hold questions."""
    asked, store = ask_about("classify", (page for page in pages if not page.reason), project, pay=pay), Store(project)

    def judge(page: Page) -> Page:
        if page.reason or page.layer or not page.read_as:
            return page
        if classification := store.find(Classification, page.read_as):
            return page.stop(*KINDS[classification.kind]) if classification.kind in KINDS else page
        return page.stop(*asked.unanswered[page.read_as])

    return [judge(page) for page in pages], asked


def extract_pages(pages: list[Page], project: Project, *, pay: bool) -> tuple[pl.DataFrame, Asked]:
    asked = ask_about("extract", (page for page in pages if not page.reason), project, pay=pay)
    rows = read_questions(pages, asked.unanswered, project)
    if asked.in_doubt:
        asked.notes.append(_explain_doubts(rows, asked.in_doubt))
    return rows, asked


def _explain_doubts(rows: pl.DataFrame, pages: int) -> str:
    """The note counts pages, and the ledger counts questions, under two reasons."""
    questions = rows.filter(pl.col("page").is_not_null())
    held = questions.filter(reason=Reason.NEEDS_OCR.value).height
    pictured = questions.filter(pl.col("reason").is_null(), "needs_figure").height
    counts = {
        f"held as {Reason.NEEDS_OCR.value}": held,
        f"dropped as {Reason.NEEDS_FIGURE.value}, where the picture may be a formula": pictured,
    }
    parts = [f"{phrase_count(count, 'question')} {fate}" for fate, count in counts.items() if count]
    return (
        f"The text layer leaves {phrase_count(pages, 'page')} in doubt{', with ' * bool(parts)}{' and '.join(parts)}."
    )


def read_documents(
    documents: pl.DataFrame, project: Project, *, pay: bool, only: Mapping[str, Collection[int]] | None = None
) -> tuple[pl.DataFrame, list[str]]:
    """The three stages in one go: ROWS for every question and every page that gave none, and the notes."""
    pages, classified = classify_pages(render_documents(documents, project, only), project, pay=pay)
    rows, extracted = extract_pages(pages, project, pay=pay)
    names = ("source", "source_id", "reason", "detail")
    stopped = pl.DataFrame([{name: getattr(page, name) for name in names} for page in pages if page.reason], ROWS)
    return pl.concat([rows, stopped]), classified.notes + extracted.notes
