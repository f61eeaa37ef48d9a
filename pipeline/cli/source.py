"""`imtihan source`: start a source, and see what one yields before building with it."""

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
) -> None:
    """Show what a source yields and what would be rejected. No model is called."""
    from pipeline.project import Request, open_project
    from pipeline.sources.trial import try_source

    try_source(open_project(folder, Request(refresh=refresh)), name, as_json=as_json)
