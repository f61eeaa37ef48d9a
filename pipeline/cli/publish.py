"""Commands that publish a release, and compare two."""

import json
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from pipeline.cli import JsonFlag, PartialFlag, ProjectFolder, app
from schemas.errors import UserError

if TYPE_CHECKING:
    from pipeline.publishing.diff import Release

EITHER = "a release's folder, a built project, or OWNER/NAME@VERSION on the Hub."


@app.command()
def publish(
    folder: ProjectFolder,
    repo: Annotated[str, typer.Option(metavar="OWNER/NAME", help="The dataset on the Hub.")],
    version: Annotated[str, typer.Option(metavar="X.Y.Z", help="The version, which becomes a tag.")],
    public: Annotated[bool, typer.Option("--public", help="Make a new repository public.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show what would change, and change nothing.")] = False,
    partial: PartialFlag = False,
) -> None:
    """Publish the last build's release to the Hugging Face Hub, as one commit and a tag."""
    from dataclasses import replace

    from pipeline.project import Request, lock_project, open_project
    from pipeline.publishing.target import check_target
    from pipeline.runner import find_outdated

    check_target(repo, version)
    project = open_project(folder)
    with lock_project(project):
        if outdated := find_outdated(project):
            state = f"is out of date from {outdated.name} on" if project.release.exists() else "has not been built"
            raise UserError(f"The release {state}; run `imtihan build {project.typed}` first.")
        from pipeline.publishing.upload import publish_release

        request = Request(repo=repo, version=version, public=public, dry_run=dry_run, partial=partial)
        print("\n".join(publish_release(replace(project, request=request))))


@app.command()
def diff(
    old: Annotated[str, typer.Argument(help=f"The earlier one: {EITHER}")],
    new: Annotated[str, typer.Argument(help=f"The later one: {EITHER}")],
    limit: Annotated[int, typer.Option(min=0, help="How many items of each kind to list; --json lists all.")] = 20,
    as_json: JsonFlag = False,
) -> None:
    """List the items that were added, removed, reworded, rekeyed or relabelled between two releases."""
    from pipeline.publishing.diff import Diff, compare_releases, format_diff

    def compare() -> Diff:
        with ExitStack() as connections:
            return compare_releases(_open_release(old, connections), _open_release(new, connections))

    if Path(old).is_dir() and Path(new).is_dir():
        found = compare()
    else:
        from pipeline.publishing.hub import call_with_retries

        found = call_with_retries(compare)
    print(json.dumps(found, ensure_ascii=False) if as_json else format_diff(found, limit))


def _open_release(name: str, connections: ExitStack) -> "Release":
    from pipeline.project import open_project
    from pipeline.publishing.diff import open_folder
    from pipeline.publishing.target import REPO
    from pipeline.runner import find_outdated
    from pipeline.util.terminal import say

    if Path(name, "project.toml").is_file() and (outdated := find_outdated(open_project(Path(name)))):
        say(f"This compares the last release of {name}, which is out of date from {outdated.name} on.")
    if Path(name).is_dir():
        return open_folder(Path(name))
    repo, _, version = name.partition("@")
    if not version or not REPO.fullmatch(repo):
        raise UserError(f'There is no folder "{name}"; give {EITHER}')
    from pipeline.publishing.hub import connect

    if release := connections.enter_context(connect(repo)).open_release(version):
        return release
    raise UserError(f"{name} was not published by imtihan: it has no manifest.")
