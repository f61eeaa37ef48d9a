"""The `init` command."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from pipeline.cli import app


@app.command()
def init(
    folder: Annotated[Path, typer.Argument(metavar="[FOLDER]", help="Where to put the project.")] = Path(),
    profile: Annotated[
        str, typer.Option("--profile", "--language", help="A code such as vi or pt-BR, urdu, kazakh, or a .toml file.")
    ] = "urdu",
) -> None:
    """Start a project."""
    from pipeline.commands.starter import start_project

    start_project(folder, profile)
    print(f"Started {folder / 'project.toml'}. Replace its example questions with your own sources, then run:")
    print(f"  imtihan build {shlex.quote(str(folder))}")
