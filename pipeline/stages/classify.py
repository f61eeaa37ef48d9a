"""Ask a model, on a small image, whether a page holds questions, only English, an answer key or something else.

Pages with a sound text layer pass without a call. With no key, the others are held.
"""

from dataclasses import replace

import polars as pl

from pipeline.pages.fingerprint import can_read_more, fingerprint_classifications, fingerprint_model
from pipeline.pages.page import judge_pages, list_pages
from pipeline.project import Project
from pipeline.stages.stage import Stage
from pipeline.tables.result import Result


def classify(pages: pl.DataFrame, skipped: pl.DataFrame, project: Project) -> Result:
    """Let the pages that hold questions or keys go on."""
    if pages.is_empty():
        return judge_pages([], skipped)
    from pipeline.pages.read_pages import classify_pages

    judged, asked = classify_pages(list_pages(pages), project, pay=True)
    return replace(judge_pages(judged, skipped), notes=tuple(asked.notes), final=asked.final)


STAGE = Stage(
    "classify",
    classify,
    gives="pages",
    reads=fingerprint_model,
    writes=fingerprint_classifications,
    reruns=can_read_more,
)
