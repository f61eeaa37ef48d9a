"""The command that scores a model on a release."""

import json
from typing import Annotated, Literal

import typer

from pipeline.cli import JsonFlag, ProjectFolder, app
from pipeline.cli.model_options import BaseUrl, Concurrency, EffortOption, MaxCost
from schemas.errors import UserError


@app.command("eval")
def evaluate(
    folder: ProjectFolder,
    model: Annotated[
        str | None, typer.Option(help="A model on the Hub or in a folder, claude-…, or a model at --base-url.")
    ] = None,
    prompt: Annotated[Literal["english", "native"], typer.Option(help="The prompt's language.")] = "english",
    shots: Annotated[int, typer.Option(min=0, max=5, help="Examples from dev before each question.")] = 0,
    limit: Annotated[int | None, typer.Option(min=1, help="Ask only this many items, drawn by the seed.")] = None,
    base_url: BaseUrl = None,
    backend: Annotated[
        str | None, typer.Option(help="hf, vllm or another of lm-eval's; claude; openai. By default, from the model.")
    ] = None,
    model_args: Annotated[str, typer.Option(help="For the model, as dtype=bfloat16,batch_size=8 or as JSON.")] = "",
    chat_template: Annotated[bool, typer.Option("--chat-template", help="Use an open model's chat template.")] = False,
    max_calls: Annotated[int, typer.Option(min=0, help="Make no paid call if more than this many are needed.")] = 1000,
    max_cost: MaxCost = None,
    effort: EffortOption = None,
    max_tokens: Annotated[int, typer.Option(min=1, help="Room for each reply from a service, with thinking.")] = 4096,
    concurrency: Concurrency = 8,
    as_json: JsonFlag = False,
) -> None:
    """Score a model on the last build's release. With no model, show the leaderboard."""
    from pipeline.evaluation.leaderboard import PAGE, dump_rankings, format_ranking, format_run, write_leaderboard
    from pipeline.evaluation.rankings import rank_runs
    from pipeline.project import open_project
    from pipeline.util.terminal import say

    project = open_project(folder)
    run = None
    if model:
        from pipeline.evaluation.generation import Budget
        from pipeline.evaluation.run import ModelChoice, evaluate_model
        from pipeline.util.stopping import stopping_gently

        entry = ModelChoice(model, backend, base_url, model_args, prompt, shots, chat_template, effort)
        with stopping_gently():
            run = evaluate_model(project, entry, limit, Budget(max_calls, max_tokens, concurrency, max_cost))
    rankings = rank_runs(project)
    write_leaderboard(project, rankings)
    if not rankings:
        raise UserError("No model has been evaluated yet; name one with --model.")
    if as_json:
        print(json.dumps(run.model_dump() if run else dump_rankings(rankings), ensure_ascii=False))
    else:
        tables = [format_ranking(ranking) for ranking in rankings if not run or ranking.board == run.board]
        print("\n\n".join([format_run(run), *tables] if run else tables))
    say(f"Charts: {project.build / PAGE}")
