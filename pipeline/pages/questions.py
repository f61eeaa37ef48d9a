"""Turn what was read from pages into rows, and account for every page.

A row's id is the file's hash, the page on which the question begins, and its printed number.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache
from pathlib import PurePath

import polars as pl

from normalization.grammar.alphabets import Alphabets
from pipeline.pages.assembly import PageQuestion
from pipeline.pages.page import Page
from pipeline.pages.paper_reader import PaperReader, Unanswered
from pipeline.pages.papers import Paper
from pipeline.pages.skipped_numbers import find_gaps
from pipeline.pages.stored_replies import ReplyStore
from pipeline.project import Project
from pipeline.sources.rows import FOUND, ROWS, finish_rows, make_column
from pipeline.util.files import digest_value
from schemas.ledger import Reason

# The page that the model read, and a digest of the words that it gave.
EXTRA_COLUMNS = ("_reading", "_wording")
Row = dict[str, object]


def read_questions(
    papers: list[Paper], unanswered: Unanswered, keys_unread: Unanswered, project: Project
) -> pl.DataFrame:
    """ROWS for the pages that have no reason. The others are there for what they say about their neighbours.

    `unanswered` and `keys_unread` say why a page still lacks a reading of its questions, or of its keys.
    """
    writer, rows = _RowWriter(project, unanswered, keys_unread), defaultdict(list)
    for paper in papers:
        if found := list(writer.write_paper(paper)):
            columns = [make_column(name, [row.get(name) for row in found]) for name in FOUND]
            columns += [pl.Series(name, [row.get(name) for row in found], pl.String) for name in EXTRA_COLUMNS]
            rows[paper.source.name].append(pl.DataFrame(columns))
    sources = [source for source in project.settings.sources if source.name in rows]
    if not sources:
        return ROWS.to_frame()
    finished = pl.concat(finish_rows(pl.concat(rows[source.name]), source, project.profile) for source in sources)
    return _hold_suspects(finished, project.settings.ocr.suspect_pages).select(ROWS.names())


def _hold_suspects(rows: pl.DataFrame, most: int) -> pl.DataFrame:
    """Hold a question that the model gave for `most` or more different pages.

    A model that cannot read its pages may give the same plausible question for each.
    """
    count = pl.col("_reading").n_unique().over("_wording")
    suspect = pl.col("_wording").is_not_null() & (count >= most)
    detail = pl.format("{}: the model gave this question for {} different pages.", "location", count)
    return rows.with_columns(
        reason=pl.when(suspect).then(pl.lit(Reason.SUSPECT_REPLY.value)).otherwise("reason"),
        detail=pl.when(suspect).then(detail).otherwise("detail"),
    )


class _RowWriter:
    def __init__(self, project: Project, unanswered: Unanswered, keys_unread: Unanswered) -> None:
        self._store, self._unanswered, self._keys_unread = ReplyStore(project), unanswered, keys_unread
        self._alphabets, labeller = Alphabets(project.profile), project.labeller
        self._names_subject = cache(lambda text: bool(labeller.find_subdomain(text) or labeller.is_excluded(text)))
        self._names_level = cache(lambda text: labeller.find_level(text) is not None)

    def write_paper(self, paper: Paper) -> Iterator[Row]:
        """The rows of a paper's pages, and of the pages of its file of keys."""
        yield from (self._write_key_page(page) for page in paper.key_pages if not page.reason)
        live = {page.page: page for page in paper.pages if not page.reason}
        if not live:
            return
        reader = PaperReader(paper, self._store, self._alphabets)
        drafts = reader.list_questions(self._names_subject, self._names_level, self._keys_unread)
        by_page: dict[int, list[PageQuestion]] = defaultdict(list)
        for draft in drafts + find_gaps(drafts):
            # A repeated page's last question may end differently in this file.
            if start := next((at for at in (draft.page.page, draft.last_page) if at in live), None):
                by_page[start].append(draft)
        for number, page in live.items():
            yield from self._write_questions(page, by_page[number], shows_key=reader.shows_key(number))
            parsed, kind = reader.parsed.get(number), reader.kinds.get(number)
            if (kind and kind.kind == "answer_key" and not parsed) or (
                parsed and parsed.has_key_list and not by_page[number]
            ):
                yield self._write_key_page(page)
            elif page.read_as in self._unanswered and not (parsed and by_page[number]):
                yield _write_page(page, *self._unanswered[str(page.read_as)])
            elif not by_page[number]:
                yield _write_page(page, Reason.NO_QUESTIONS, "no multiple-choice question begins on it")
            elif parsed and parsed.strays and number not in reader.transcripts:
                yield _write_strays(page, parsed.strays)

    def _write_key_page(self, page: Page) -> Row:
        return _write_page(page, *self._keys_unread.get(page.read_as or "", (Reason.ANSWER_KEY_PAGE, "it lists keys")))

    def _write_questions(self, page: Page, drafts: list[PageQuestion], *, shows_key: bool) -> Iterator[Row]:
        uses: Counter[str] = Counter()
        # A numbered instruction must not take the id of the question that has its number.
        for draft in sorted(drafts, key=lambda draft: not draft.options):
            name = "u" if draft.value is None else f"q{draft.value}"
            uses[name] += 1
            suffix = str(uses[name]) if name == "u" else f"~{uses[name]}" * (uses[name] > 1)
            location = page.location + (f", question {draft.number[:20]}" if draft.number else "")
            reason, cause = draft.reason, draft.cause
            if reason is Reason.NEEDS_OCR and page.read_as and page.read_as in self._unanswered:
                reason, why = self._unanswered[page.read_as]
                cause = f"{cause}, and {why}"
            options = [option.text for option in draft.options]
            guessable = not (page.parsed or reason or draft.needs_figure)
            wording = ["".join(text.split()) for text in (draft.text, *sorted(options))] if guessable else None
            yield {
                "source_id": f"{page.source_id}-{name}{suffix}",
                "question": draft.text,
                "passage": draft.passage,
                "options": options,
                "option_labels": draft.labels or None,
                "marked": draft.marked,
                "key_evidence": draft.key_evidence,
                "page_shows_key": shows_key,
                **self._choose_labels(page, draft),
                "url": page.url,
                "document": page.document,
                "page": page.page,
                "number": draft.number,
                "needs_figure": draft.needs_figure,
                "location": location,
                "reason": reason and reason.value,
                "detail": reason and f"{location}: {cause}.",
                "_reading": page.read_as,
                "_wording": wording and digest_value(wording),
            }

    def _choose_labels(self, page: Page, draft: PageQuestion) -> dict[str, str | None]:
        """The header, else the hint from the file's path or link, else its name: the first that means something."""
        name = PurePath(page.document).stem
        subjects, levels = (draft.subject, page.subject, name), (draft.level, page.level, name)
        # An unknown subject is reported under a name that a person can map, which a whole title page is not.
        unknown = draft.subject if draft.subject and len(draft.subject) < 80 else page.subject or name
        return {
            "subject": next((text for text in subjects if self._names_subject(text)), unknown),
            "level": next((text for text in levels if self._names_level(text)), None),
        }


def _write_page(page: Page, reason: Reason, cause: str) -> Row:
    stopped = page.stop(reason, cause)
    return {"source_id": page.source_id, "location": page.location, "reason": stopped.reason, "detail": stopped.detail}


def _write_strays(page: Page, excerpts: list[str]) -> Row:
    location, listed = f"{page.location}, other text", ", ".join(f'"{excerpt}"' for excerpt in excerpts)
    detail = f"{location}: no question has the text that begins {listed}."
    return {
        "source_id": f"{page.source_id}-text",
        "location": location,
        "reason": Reason.NO_QUESTIONS,
        "detail": detail,
    }
