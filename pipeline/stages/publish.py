"""Put the release on the Hub. Only the Hub knows whether that has been done, so this stage always runs."""

import polars as pl

from pipeline.project import Project
from pipeline.stages.stage import Stage
from pipeline.tables.result import Result


def publish(items: pl.DataFrame, project: Project) -> Result:
    """Publish the release in build/ as `project.request` asks."""
    from pipeline.publishing.upload import publish_release  # Loads the Hub's client.

    return Result(items, notes=tuple(publish_release(project)), final=False)


STAGE = Stage("publish", publish)
