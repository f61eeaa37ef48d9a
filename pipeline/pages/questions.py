"""Turn what was read from pages into rows, and account for every page.

An id is the file's hash, the page on which the question begins, and its printed number. Where a text layer leaves a
question in doubt, the model's reading replaces that question alone. The model's reading never gives a key.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cache, partial
from itertools import groupby, pairwise
from pathlib import PurePath

import polars as pl

from pipeline.pages.assembly import Assembler, Draft
from pipeline.pages.options import Labels, fold_label
from pipeline.pages.page import Page, group_documents, load_layers
from pipeline.pages.printed import Parser
from pipeline.pages.stored_replies import Store
from pipeline.project import Project
from pipeline.sources.rows import FOUND, NO_OPTION, ROWS, finish_rows
from pipeline.util.files import digest_value
from schemas.ledger import Reason
from schemas.replies import Classification, Transcript

# A longer gap is more likely one misread number, and gets one row.
LONGEST_LISTED_GAP = 10
COLUMNS = pl.Schema({**FOUND, "_reading": pl.String(), "_wording": pl.String()})


def read_questions(pages: list[Page], unanswered: Mapping[str, tuple[Reason, str]], project: Project) -> pl.DataFrame:
    """ROWS for the pages that have no reason. The others are there for what they say about their neighbours."""
    reader, rows = _Reader(project, unanswered), defaultdict(list)
    for document in group_documents(pages):
        if any(not page.reason for page in document):
            found = list(reader.read([page for page in document if page.page]))
            rows[document[0].source].append(pl.DataFrame(found, COLUMNS))
    sources = [source for source in project.settings.sources if source.name in rows]
    if not sources:
        return ROWS.to_frame()
    finished = pl.concat(finish_rows(pl.concat(rows[source.name]), source, project.profile) for source in sources)
    return _hold_suspects(finished, project.settings.ocr.suspect_pages).select(ROWS.names())


def _hold_suspects(rows: pl.DataFrame, most: int) -> pl.DataFrame:
    """A model that cannot read its pages may give the same plausible question for each."""
    count = pl.col("_reading").n_unique().over("_wording")
    suspect = pl.col("_wording").is_not_null() & (count >= most)
    detail = pl.format("{}: the model gave this question for {} different pages.", "location", count)
    return rows.with_columns(
        reason=pl.when(suspect).then(pl.lit(Reason.SUSPECT_REPLY.value)).otherwise("reason"),
        detail=pl.when(suspect).then(detail).otherwise("detail"),
    )


class _Reader:
    def __init__(self, project: Project, unanswered: Mapping[str, tuple[Reason, str]]) -> None:
        self._store, self._unanswered = Store(project), unanswered
        self._parser, self._labels = Parser(project.profile), Labels(project.profile)
        labeller = project.labeller
        self._names_subject = cache(lambda text: bool(labeller.find_subdomain(text) or labeller.is_excluded(text)))
        self._names_level = cache(lambda text: labeller.find_level(text) is not None)

    def read(self, pages: list[Page]) -> Iterator[dict[str, object]]:
        local = self._parser.parse(load_layers(pages))
        model = {page.page: reply for page in pages if (reply := self._store.find(Transcript, page.read_as))}
        kinds = {page.page: kind for page in pages if (kind := self._store.find(Classification, page.read_as))}
        make_assembler = partial(Assembler, self._labels, self._names_subject, self._names_level)
        drafts = make_assembler().assemble(pages, model | local, kinds)
        if reread := model.keys() & local.keys():
            second = make_assembler().assemble(pages, local | model, kinds)
            drafts = _settle_doubts(drafts, second, reread)
        drafts += _find_gaps(drafts)

        by_page: dict[int, list[Draft]] = defaultdict(list)
        live = {page.page for page in pages if not page.reason}
        for draft in drafts:
            # A repeated page's last question may end differently in this file.
            if start := next((at for at in (draft.page.page, draft.last_page) if at in live), None):
                by_page[start].append(draft)
        for page in (page for page in pages if page.page in live):
            if by_page[page.page]:
                yield from self._write_questions(page, by_page[page.page])
            if page.page not in local and page.page not in model:
                assert page.read_as
                yield _write_page(page, *self._unanswered[page.read_as])
            elif not by_page[page.page]:
                yield _write_page(page, Reason.NO_QUESTIONS, "no multiple-choice question begins on it")

    def _write_questions(self, page: Page, drafts: list[Draft]) -> Iterator[dict[str, object]]:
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
            labels, options = [fold_label(o.label) for o in draft.options], [o.text for o in draft.options]
            keys = map(fold_label, draft.keys)
            guessable = not (page.layer or reason or draft.needs_figure)
            wording = ["".join(text.split()) for text in (draft.text, *sorted(options))]
            yield {
                "source_id": f"{page.source_id}-{name}{suffix}",
                "question": draft.text,
                "passage": draft.passage,
                "options": options,
                "marked": [labels.index(key) if key in labels else NO_OPTION for key in keys],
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
                "_wording": digest_value(wording) if guessable else None,
            }

    def _choose_labels(self, page: Page, draft: Draft) -> dict[str, str | None]:
        """The header, else the hint from the file's path or link, else its name: the first that means something."""
        name = PurePath(page.document).stem
        subjects, levels = (draft.subject, page.subject, name), (draft.level, page.level, name)
        # An unknown subject is reported under a name that a person can map, which a whole title page is not.
        unknown = draft.subject if draft.subject and len(draft.subject) < 80 else page.subject or name
        return {
            "subject": next((text for text in subjects if self._names_subject(text)), unknown),
            "level": next((text for text in levels if self._names_level(text)), None),
        }


def _write_page(page: Page, reason: Reason, cause: str) -> dict[str, object]:
    stopped = page.stop(reason, cause)
    return {"source_id": page.source_id, "location": page.location, "reason": stopped.reason, "detail": stopped.detail}


def _settle_doubts(local: list[Draft], model: list[Draft], pages: set[int]) -> list[Draft]:
    """On `pages`, both have been read. The layer is exact, so whatever it gave beyond doubt stands."""
    offered = [draft for draft in model if draft.page.page in pages and draft.text]
    readings = {(draft.page.page, draft.value): draft for draft in offered if draft.value}
    settled = []
    for draft in local:
        reading = readings.pop((draft.page.page, draft.value or 0), None)
        if draft.page.page not in pages or not (draft.reason or draft.needs_figure):
            settled.append(draft)
        elif reading:
            place = {name: getattr(draft, name) for name in ("stretch", "from_top", "subject", "level", "keys")}
            settled.append(replace(reading, **place))
        elif draft.options:
            settled.append(replace(draft, reason=draft.reason and Reason.UNREADABLE_QUESTION))
    # What the layer missed altogether.
    stretches = {page: draft.stretch for draft in local for page in range(draft.page.page, draft.last_page + 1)}
    missed = [*readings.values(), *(draft for draft in offered if not draft.value)]
    settled += [replace(draft, stretch=stretches.get(draft.page.page, 0)) for draft in missed if not draft.reason]
    return sorted(settled, key=lambda draft: draft.page.page)


def _find_gaps(drafts: Iterable[Draft]) -> list[Draft]:
    gaps = []
    for run in _split_runs(drafts):
        first = run[min(run)]
        for low, high in pairwise([0] * first.from_top + sorted(run)):
            skipped = range(low + 1, high)
            # A file may be the second part of a long bank.
            if low == 0 and len(skipped) > LONGEST_LISTED_GAP:
                continue
            cause = f"the numbering goes from {low} to {high}" if low else f"the numbering begins at {high}"
            for number in skipped if len(skipped) <= LONGEST_LISTED_GAP else skipped[:1]:
                gaps.append(Draft(run[high].page, 0, number=str(number), reason=Reason.MISSING_NUMBER, cause=cause))
    return gaps


def _split_runs(drafts: Iterable[Draft]) -> Iterator[dict[int, Draft]]:
    """Questions by number, for each stretch in which the count does not begin again."""
    for _, stretch in groupby(drafts, key=lambda draft: draft.stretch):
        run: dict[int, Draft] = {}
        last = 0
        for draft in stretch:
            if value := draft.value:
                # The same number twice in a row is a misprint, or the same question in a second language.
                if value != last and run and (value == 1 or value in run):
                    yield run
                    run = {}
                    draft.from_top = False
                run[value], last = draft, value
        if run:
            yield run
