"""What a source's PDFs give at no cost: from their text layers, and from replies that are already stored."""

import polars as pl

from pipeline.pages.reading import read_documents
from pipeline.project import Project
from pipeline.terminal import say


def preview_documents(documents: pl.DataFrame, project: Project) -> pl.DataFrame:
    rows, notes = read_documents(documents, project, pay=False)
    for note in notes:
        say(note)
    return rows
