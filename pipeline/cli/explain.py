"""The `explain` command."""

import json
from pathlib import Path
from typing import Annotated

import typer

from pipeline.cli import JsonFlag, app


@app.command()
def explain(
    arguments: Annotated[
        list[str], typer.Argument(metavar="[PROJECT] ID", help="An item's id, or a row's \"source:source_id\".")
    ],
    as_json: JsonFlag = False,
) -> None:
    """Tell the whole story of an item or a source row."""
    from pipeline.commands.explain import format_story, trace_item
    from pipeline.project import open_for_reading

    *folder, wanted = arguments
    if len(folder) > 1:
        raise typer.BadParameter("give one id, after the project's folder.")
    with open_for_reading(Path(*folder)) as project:
        story = trace_item(project, wanted)
    print(json.dumps(story, ensure_ascii=False) if as_json else format_story(story))
