"""Classify and extract on lists of pages, for the stages and for the commands that run them outside a build."""

from collections.abc import Collection, Mapping

import polars as pl

from pipeline.documents.model_fallback import ModelFallback
from pipeline.documents.reading_model import PDF_LINES, find_model, fingerprint_line_replies
from pipeline.pages.asking import Asked, ask_about
from pipeline.pages.page import Page, group_documents
from pipeline.pages.paper_reader import prints_keys
from pipeline.pages.papers import Paper, is_in_key_file, list_papers
from pipeline.pages.questions import read_questions
from pipeline.pages.rendering import render_documents
from pipeline.pages.stored_replies import ReplyStore
from pipeline.project import Project
from pipeline.sources.rows import ROWS
from pipeline.util.terminal import phrase_count
from schemas.ledger import Reason
from schemas.replies import Classification

MAX_FILES_NOTED = 5
KINDS = {
    "english_only": (Reason.ENGLISH_ONLY, "the model found only English on it"),
    "other": (Reason.NO_QUESTIONS, "the model found no multiple-choice questions on it"),
}


def classify_pages(pages: list[Page], project: Project, *, pay: bool) -> tuple[list[Page], Asked]:
    """The same pages, with a reason on each that is not known to hold questions or keys."""
    asked, store = (
        ask_about("classify", (page for page in pages if not page.reason), project, pay=pay),
        ReplyStore(project),
    )

    def judge(page: Page) -> Page:
        if page.reason or page.parsed or not page.read_as:
            return page
        if classification := store.find(Classification, page.read_as):
            is_useless = classification.kind in KINDS and not is_in_key_file(page, project)
            return page.stop(*KINDS[classification.kind]) if is_useless else page
        return page.stop(*asked.unanswered[page.read_as])

    return [judge(page) for page in pages], asked


def extract_pages(pages: list[Page], project: Project, *, pay: bool) -> tuple[pl.DataFrame, Asked]:
    """ROWS for the pages that have no reason yet, and what came of asking the model about them."""
    store, papers = ReplyStore(project), list_papers(list(group_documents(pages)), project)
    drawn = [page for paper in papers for page in paper.pages if page.read_as and not page.reason]
    lists = {page.key for page in drawn if not page.parsed and _is_key_list(page, store)}
    asked = ask_about("extract", (page for page in drawn if page.key not in lists), project, pay=pay)
    keyed = [page for page in drawn if prints_keys(page, store)]
    keyed += [page for paper in papers for page in paper.key_pages if page.read_as and not page.reason]
    keys_unread: dict[str, tuple[Reason, str]] = {}
    for task in ("keys", "keys_again"):
        reading = ask_about(task, (page for page in keyed if page.read_as not in keys_unread), project, pay=pay)
        keys_unread |= reading.unanswered
        asked.notes, asked.final = asked.notes + reading.notes, asked.final and reading.final
    _settle_text(papers, project, asked, pay=pay)
    rows = read_questions(papers, asked.unanswered, keys_unread, project)
    firsts = [(paper.pages[0].document, paper.read_first_page()) for paper in papers]
    asked.notes += [first.advice for _, first in firsts if first.advice][:MAX_FILES_NOTED]
    asked.summaries = ["\n  ".join([f"{name}:", *first.summary]) for name, first in firsts if first.summary]
    if asked.in_doubt:
        asked.notes.append(_explain_doubts(rows, asked.in_doubt))
    return rows, asked


def _settle_text(papers: list[Paper], project: Project, asked: Asked, *, pay: bool) -> None:
    """Let a model point out the questions in the text that the parser could not settle."""
    counts, fallback = {paper: paper.count_unsettled() for paper in papers}, ModelFallback(project, PDF_LINES)
    papers = [paper for paper in papers if counts[paper]]
    if papers and not (find_model(project).can_be_asked or fingerprint_line_replies(project, PDF_LINES)):
        pages, key = phrase_count(sum(counts.values()), "page"), find_model(project).key_variable
        asked.notes.append(f"With {key} set, a build would ask a model about the unsettled text on {pages}.")
        return
    for paper in papers:
        paper.settle(fallback)
    for paper in papers if pay and fallback.ask() else ():
        paper.settle(fallback)
    asked.notes += filter(None, [fallback.describe_rest()])
    asked.final = asked.final and fallback.is_final


def _is_key_list(page: Page, store: ReplyStore) -> bool:
    classification = store.find(Classification, page.read_as)
    return classification is not None and classification.kind == "answer_key"


def _explain_doubts(rows: pl.DataFrame, pages: int) -> str:
    """A note that says how many pages are in doubt, and how many questions are held or dropped for that."""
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
    return pl.concat([rows, stopped]), extracted.summaries[:MAX_FILES_NOTED] + classified.notes + extracted.notes
