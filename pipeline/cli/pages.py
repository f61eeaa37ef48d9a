"""`imtihan pages`: measure how well a model reads your pages, and have pages read again."""

import json
from pathlib import Path
from typing import Annotated

import typer

from pipeline.cli import JsonFlag, ProjectFolder, app

pages_app = typer.Typer(help="Score or repeat the reading of PDF pages.", no_args_is_help=True, rich_markup_mode=None)
app.add_typer(pages_app, name="pages")


@pages_app.command()
def score(
    folder: ProjectFolder,
    transcription: Annotated[
        Path, typer.Argument(metavar="TRANSCRIPTION", help="JSON Lines with file, page, question and options.")
    ],
    model: Annotated[list[str] | None, typer.Option(help="NAME or NAME@URL; repeat it to compare several.")] = None,
    as_json: JsonFlag = False,
) -> None:
    """Compare what is read from a few pages with your own transcription. Only those pages are paid for."""
    from pipeline.pages.scoring import score_models
    from pipeline.project import open_project

    scores = score_models(open_project(folder), transcription, model or [])
    if as_json:
        print(json.dumps([vars(one) for one in scores], ensure_ascii=False, indent=1))
        return
    width = max(len(one.model) for one in scores)
    print(f"{'model':<{width}}  {'found':>11}  {'exact':>5}  {'extra':>5}  character error")
    for one in scores:
        found = f"{one.found} of {one.questions}"
        error = "-" if one.character_error is None else f"{one.character_error:.2%}"
        print(f"{one.model:<{width}}  {found:>11}  {one.exact:>5}  {one.extra:>5}  {error:>15}")
    for one in scores:
        for fault in one.faults:
            print(f"{one.model}: {fault}")


@pages_app.command()
def reread(
    folder: ProjectFolder,
    document: Annotated[str | None, typer.Option(help="A PDF's name: read it again even where it went well.")] = None,
    page: Annotated[list[int] | None, typer.Option(help="Only this page of the document; may be repeated.")] = None,
) -> None:
    """Have the next build pay again for the pages on which the model failed, or for the pages named."""
    from pipeline.pages.rereading import reopen_pages
    from pipeline.project import open_project
    from pipeline.util.terminal import phrase_count, say

    count = reopen_pages(open_project(folder), document, page or [])
    say(f"The next build will ask the model about {phrase_count(count, 'page')} again.")
