"""Commands that build a project, and say where it stands."""

import json
from pathlib import Path
from typing import Annotated

import typer

from pipeline.cli import JsonFlag, PartialFlag, ProjectFolder, app

Direct = Annotated[bool, typer.Option("--direct", help="Run the same stages without Prefect.")]


@app.command()
def build(
    folder: ProjectFolder = Path(),
    direct: Direct = False,
    refresh: Annotated[bool, typer.Option("--refresh", help="Ask websites and the Hub for what is new.")] = False,
    repo: Annotated[str | None, typer.Option(metavar="OWNER/NAME", help="Also publish to this dataset.")] = None,
    version: Annotated[str | None, typer.Option(metavar="X.Y.Z", help="The version to publish.")] = None,
    public: Annotated[bool, typer.Option("--public", help="Make a new repository public.")] = False,
    partial: PartialFlag = False,
) -> None:
    """Build a project's release. Only stages whose inputs changed do work."""
    from pipeline import runner
    from pipeline.commands.summary import format_summary, summarize
    from pipeline.project import Request, open_project
    from pipeline.publishing.target import check_target

    if bool(repo) != bool(version):
        raise typer.BadParameter("publishing needs both --repo and --version (REPO and VERSION with make).")
    if repo and version:
        check_target(repo, version)
    project = open_project(folder, Request(refresh, repo, version, public, partial=partial))
    if direct:
        from flows.cluster import use_cluster
        from pipeline.util.stopping import stopping_gently

        with stopping_gently(), use_cluster(project):
            runner.build(project)
    else:
        from flows.launch import build_with_prefect

        build_with_prefect(project)
    print("\n" + format_summary(summarize(project, runner.read_receipts(project))))


@app.command()
def status(folder: ProjectFolder = Path(), as_json: JsonFlag = False) -> None:
    """Show the last build's funnel, what is held, and the next step."""
    from pipeline.commands.summary import format_summary, summarize
    from pipeline.project import open_for_reading
    from pipeline.runner import find_outdated, read_receipts

    with open_for_reading(folder) as project:
        receipts = read_receipts(project)
        outdated = find_outdated(project)
        summary = summarize(project, receipts)
    summary["outdated_from"] = outdated and outdated.name
    if outdated:
        state = f"The build is out of date from {outdated.name} on" if receipts else "Nothing is built yet"
        summary["next"] = [f"{state}: imtihan build {project.typed}"]
    print(json.dumps(summary, ensure_ascii=False) if as_json else format_summary(summary))


@app.command()
def ui(
    port: Annotated[int, typer.Option(min=1, max=65535, help="The loopback port to prefer.")] = 4200,
) -> None:
    """Serve the Prefect UI, where a failed build can be retried."""
    from flows.launch import serve_ui

    serve_ui(port)
