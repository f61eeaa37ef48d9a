"""Open each PDF and give a row for every page: what its text layer holds if that is sound, and otherwise an image.

Blank pages and exact repeats go before any call is made. A file that cannot be read is a ledger row.
"""

import shutil

import polars as pl

from pipeline.pages.fingerprint import fingerprint_key_settings
from pipeline.pages.page import judge_pages
from pipeline.project import Project
from pipeline.stages.stage import Stage
from pipeline.tables.result import Result


def render(documents: pl.DataFrame, project: Project) -> Result:
    """Give a row for each page of `documents`, and clear out the images that no file needs any more."""
    if documents.is_empty():
        return judge_pages([])
    from pipeline.pages.images import locate_cache
    from pipeline.pages.rendering import render_documents

    cache = locate_cache(project)
    used = {cache, *(cache / sha256 for sha256 in documents["sha256"].drop_nulls())}
    for stale in {*cache.parent.glob("*"), *cache.glob("*")} - used:
        shutil.rmtree(stale, ignore_errors=True)
    return judge_pages(render_documents(documents, project))


STAGE = Stage("render", render, gives="pages", reads=fingerprint_key_settings)
