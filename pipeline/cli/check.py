"""`imtihan check`: get a second opinion on every key."""

from pathlib import Path
from typing import Annotated

import typer

from pipeline.cli import ProjectFolder, app


@app.command()
def check(
    folder: ProjectFolder,
    answers: Annotated[Path, typer.Option(metavar="FILE", help="Import opinions from JSON Lines, and ask no model.")],
) -> None:
    """Get models' opinions on the keys. The next build ranks the doubts."""
    from pipeline.commands.import_opinions import import_opinions
    from pipeline.project import open_project

    project = open_project(folder)
    print("\n".join(import_opinions(project, answers)))
    print(f"Next, rank the doubts: imtihan build {project.typed}")
