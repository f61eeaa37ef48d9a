"""Give each question its domain, subdomain, level and language. The rows of excluded sources leave here."""

from dataclasses import replace

import polars as pl

from pipeline.cleaning.labels import label_items
from pipeline.duplicates.exclusion import list_excluded_sources, set_excluded_aside
from pipeline.project import Project
from pipeline.stages.stage import Stage
from pipeline.tables.result import Result


def label(items: pl.DataFrame, project: Project) -> Result:
    """Label the items, and give the text of the excluded rows to the matching stages as the table `excluded`."""
    wanted = set_excluded_aside(items, project)
    labelled = label_items(wanted.kept, project)
    return replace(labelled, verdicts=pl.concat([wanted.verdicts, labelled.verdicts]), tables=wanted.tables)


STAGE = Stage(
    "labels", label, reads=lambda project: (project.settings.labels.model_dump(), list_excluded_sources(project))
)
