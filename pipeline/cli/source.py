"""`imtihan source`: start a source, and see what one yields before building with it."""

import shlex
from typing import Annotated

import typer

from pipeline.cli import JsonFlag, ProjectFolder, app

source_app = typer.Typer(help="Add a source, or try one.", no_args_is_help=True, rich_markup_mode=None)
app.add_typer(source_app, name="source")

SourceName = Annotated[str, typer.Argument(metavar="NAME", help="The source's name in project.toml.")]


@source_app.command("try")
def try_(
    folder: ProjectFolder,
    name: SourceName,
    as_json: JsonFlag = False,
    refresh: Annotated[bool, typer.Option("--refresh", help="Ask the site again for pages that are stored.")] = False,
    pages: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Read only the first N pages of a site.")
    ] = None,
) -> None:
    """Show what a source yields and what would be rejected. No model is called."""
    from pipeline.commands.try_source import try_source
    from pipeline.project import Request, open_project

    try_source(open_project(folder, Request(refresh=refresh)), name, as_json=as_json, pages=pages)


@source_app.command()
def new(
    folder: ProjectFolder,
    name: SourceName,
    url: Annotated[str | None, typer.Option(help="Its first page. Without one, it reads the saved page.")] = None,
    api: Annotated[
        bool, typer.Option("--api", help="Start from a JSON API whose keys are at a second address.")
    ] = False,
) -> None:
    """Write a Python adapter, its settings, a saved page and a test on that page."""
    from pipeline.project import open_project
    from pipeline.sources.kit import start_source

    for file in start_source(open_project(folder), name, url, api=api):
        print(f"Wrote {file}")
    print(f"Edit the adapter, then run: {shlex.join(['imtihan', 'source', 'try', str(folder), name])}")
