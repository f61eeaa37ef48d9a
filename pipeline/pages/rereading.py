"""Have pages read again when the user asks. Apart from a change of model, nothing else pays for a page twice."""

from collections.abc import Collection
from typing import get_args

import polars as pl

from pipeline.documents.model_fallback import ModelFallback
from pipeline.documents.reading_model import BANK_LINES, PDF_LINES
from pipeline.pages.stored_replies import ReplyStore, Task
from pipeline.project import Project, lock_project
from pipeline.tables.receipts import scan_table
from schemas.errors import UserError, suggest


def reopen_pages(project: Project, document: str | None, numbers: Collection[int]) -> int:
    """Set aside the replies for a document's pages, or with no document every failure. Gives the number of pages."""
    if numbers and not document:
        raise UserError("--page needs --document, to say whose page it is.")
    with lock_project(project):
        tables = (scan_table(project, "render", name) for name in ("pages", "skipped"))
        pages = pl.concat(tables).select("document", "path", "page", "read_as").collect()
        if document:
            named = pages.filter((pl.col("document") == document) | (pl.col("path") == document))
            if named.is_empty():
                raise UserError(f'The last build had no PDF "{document}"; {suggest(document, pages["document"])}')
            if len(paths := named["path"].unique().sort()) > 1:
                raise UserError(f'{len(paths)} files are named "{document}"; give the path of one, such as {paths[0]}.')
            pages = named.filter(pl.col("page").is_in(list(numbers))) if numbers else named
        store, reopened = ReplyStore(project), set[str]()
        stores = [store, store.fallback] if store.fallback else [store]
        for key in pages["read_as"].drop_nulls().unique():
            for task in get_args(Task):
                if document or all(one.read(task, key).reply is None for one in stores):
                    reopened.update(key for one in stores if one.set_aside(task, key))
        tasks = () if document else (BANK_LINES, PDF_LINES)
        return len(reopened) + sum(ModelFallback(project, task).forget_faults() for task in tasks)
