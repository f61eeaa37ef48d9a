"""Run the sources that go page by page. Each has a thread, so that one host's pauses hold up no other."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor

import polars as pl

from pipeline.project import Project
from pipeline.sources.page_ledger import keeping_rows, list_failures, read_pages, run_own_adapter
from pipeline.sources.registry import Opened
from pipeline.sources.rows import Rejected, tabulate
from pipeline.sources.source_result import SourceResult, naming_source
from pipeline.util.terminal import show_progress
from pipeline.util.waiting import await_each
from pipeline.web.client import Client
from pipeline.web.fetcher import Fetcher
from pipeline.web.stored_pages import PageStore
from schemas.candidate import Candidate
from schemas.source import WebSource
from schemas.tables import DOCUMENTS

MAX_THREADS = 16


def crawl_sources(sources: Sequence[Opened], project: Project, sample: int | None) -> dict[str, SourceResult]:
    """Read the sources side by side, and give each result under its source's name."""
    client = Client()
    with show_progress("pages") as advance, ThreadPoolExecutor(MAX_THREADS) as pool:
        try:
            crawls = {
                opened.source.name: pool.submit(_crawl, opened, project, client, advance, sample) for opened in sources
            }
            for finished in await_each(crawls.values()):
                finished.result()
        finally:
            # After an error or Ctrl-C the others stop too. What they fetched is stored.
            client.stop()
    return {name: finished.result() for name, finished in crawls.items()}


def _crawl(
    opened: Opened, project: Project, client: Client, advance: Callable[[int], None], sample: int | None
) -> SourceResult:
    source, adapter = opened.source, opened.adapter
    assert isinstance(source, WebSource)
    if project.request.refresh:
        PageStore(project.state).begin_refresh(source.name)
    fetch = Fetcher(source, project, client, advance, sample)
    found: list[Candidate | Rejected] = []
    documents = []
    with naming_source(opened):
        if opened.way == "find_documents":
            with keeping_rows(fetch):
                for entry in adapter.find_documents(source, fetch):
                    if isinstance(entry, Rejected):
                        found.append(entry)
                    else:
                        documents.append(entry)
        else:
            pages = adapter.crawl(source, fetch) if opened.way == "crawl" else run_own_adapter(adapter, fetch)
            found = read_pages(pages, fetch)
        rows = tabulate([*list_failures(fetch), *found], source, project.profile)
    if not fetch.pages.is_capped:
        fetch.store.end_refresh(source.name)
    final = not any(error.curable for error in fetch.pages.failures.values())
    return SourceResult(rows, pl.DataFrame(documents, DOCUMENTS), tuple(fetch.warnings), final, fetch.pages.is_capped)
