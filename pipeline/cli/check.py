"""`imtihan check`: get a second opinion on every key, or on the possible duplicates."""

from pathlib import Path
from typing import Annotated

import typer

from pipeline.cli import ProjectFolder, app
from pipeline.cli.model_options import BaseUrl, Concurrency, EffortOption, MaxCost
from schemas.errors import UserError


@app.command()
def check(
    folder: ProjectFolder,
    model: Annotated[str | None, typer.Option(help="The model to ask: claude-…, or one at --base-url.")] = None,
    base_url: BaseUrl = None,
    answers: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Import opinions from JSON Lines, and ask no model.")
    ] = None,
    duplicates: Annotated[bool, typer.Option("--duplicates", help="Judge possible duplicates, not keys.")] = False,
    max_calls: Annotated[
        int, typer.Option(min=0, help="The most items, or groups of pairs, for this run. 0 only shows the cost.")
    ] = 1000,
    max_cost: MaxCost = None,
    effort: EffortOption = None,
    batch: Annotated[bool, typer.Option("--batch", help="Use Anthropic's batches, at half price.")] = False,
    batch_wait: Annotated[float, typer.Option(min=0, help="Seconds to wait for batches in this run.")] = 60,
    concurrency: Concurrency = 8,
    model_args: Annotated[str, typer.Option(help="Fields to add to each request, as name=value or JSON.")] = "",
    retry_failed: Annotated[bool, typer.Option("--retry-failed", help="Pay again where no reply was usable.")] = False,
) -> None:
    """Get a model's opinion on each key, without showing it the key. The next build ranks the doubts."""
    from pipeline.project import open_project

    if (model is None) == (answers is None) or model == "":
        raise UserError("Name a model to ask with --model, or a file of opinions with --answers, but not both.")
    if answers and (duplicates or base_url):
        raise UserError("--duplicates and --base-url need --model, and do not go with --answers.")
    project = open_project(folder)
    if answers:
        from pipeline.commands.import_opinions import import_opinions

        lines = import_opinions(project, answers)
    else:
        from pipeline.commands.check import CheckRun, check_keys, check_pairs
        from pipeline.models.model import Model, parse_model_args
        from pipeline.models.work import Limits
        from pipeline.util.stopping import stopping_gently

        limits = Limits(concurrency, batch=batch, batch_wait=batch_wait, max_cost=max_cost)
        run = CheckRun(
            Model(str(model), base_url, effort, parse_model_args(model_args)), limits, max_calls, retry_failed
        )
        with stopping_gently():
            lines = (check_pairs if duplicates else check_keys)(project, run)
    print("\n".join(lines))
    if model and not max_calls:
        return
    if duplicates:
        print(f"Next, confirm them in the coordinator's pages: imtihan annotate {project.typed}")
    else:
        print(f"Next, rank the doubts: imtihan build {project.typed}")
