"""The `annotate` and `votes` commands."""

from pathlib import Path
from typing import Annotated

import typer

from pipeline.cli import ProjectFolder, app

votes = typer.Typer(help="Export and import votes and decisions.", no_args_is_help=True, rich_markup_mode=None)
app.add_typer(votes, name="votes")


@app.command()
def annotate(
    folder: ProjectFolder,
    host: Annotated[str | None, typer.Option(help="The address to listen on: loopback, unless given.")] = None,
    port: Annotated[int | None, typer.Option(min=1, max=65535, help="The port: 8765, unless given.")] = None,
    url: Annotated[str | None, typer.Option(help="How links begin, if people come through a proxy.")] = None,
    new_link: Annotated[str | None, typer.Option(metavar="NAME", help="Replace this person's link, and exit.")] = None,
) -> None:
    """Serve the annotation app, and print a link for each person who has none."""
    from pipeline.annotation.app.server import print_new_link, serve
    from pipeline.project import open_project

    if new_link is None:
        serve(open_project(folder), host, port, url)
    else:
        print_new_link(open_project(folder), new_link, host, port, url)


@votes.command("export")
def export_votes(
    folder: ProjectFolder, out: Annotated[Path, typer.Argument(metavar="FOLDER", help="Where the files go.")]
) -> None:
    """Write assignments, votes and decisions as JSON Lines."""
    from pipeline.annotation.exchange import export_annotation
    from pipeline.project import open_for_reading

    with open_for_reading(folder) as project:
        counts = export_annotation(project, out)
    for name, count in counts.items():
        print(f"{count:>9,} lines in {out / name}")


@votes.command("import")
def import_votes(
    folder: ProjectFolder,
    path: Annotated[Path, typer.Argument(metavar="PATH", help="An export's folder, or one JSON Lines file.")],
    replace: Annotated[bool, typer.Option("--replace", help="Overwrite votes and decisions that differ.")] = False,
) -> None:
    """Add the assignments, votes and decisions that the project lacks."""
    from pipeline.annotation.exchange import import_annotation
    from pipeline.project import open_project

    report = import_annotation(open_project(folder), path, replace=replace)
    for line in report.left_out:
        print(line)
    added = ", ".join(f"{count:,} {name}" for name, count in report.added.items() if count) or "nothing"
    print(f"Imported {added}. Rows already there: {report.unchanged:,}. Rows left out: {len(report.left_out):,}.")
    for note in report.notes:
        print(note)
