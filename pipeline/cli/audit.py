"""`imtihan audit`: find what is wrong with a benchmark that already exists."""

from pathlib import Path
from typing import Annotated

import typer

from pipeline.cli import Columns, JsonFlag, SourceSettings, app


@app.command()
def audit(
    target: Annotated[
        str,
        typer.Argument(metavar="FILE_OR_DATASET", help="A file, a folder, a release, or OWNER/NAME on the Hub."),
    ],
    language: Annotated[
        str | None,
        typer.Option(help="A language code such as vi, or a profile's name or .toml file. A project gives its own."),
    ] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="PAGE.html", help="Write a page with every case.")
    ] = None,
    answers: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Models' answers, as JSON Lines, to rank the doubtful keys by.")
    ] = None,
    against: Annotated[
        str | None, typer.Option(metavar="OTHER", help="Another benchmark. List the rows that it also has.")
    ] = None,
    against_settings: Annotated[
        list[str] | None, typer.Option("--against-set", metavar="TOML", help="As --set, for the other benchmark.")
    ] = None,
    columns: Columns = None,
    settings: SourceSettings = None,
    as_json: JsonFlag = False,
) -> None:
    """Find a benchmark's duplicates, leaks, defects and shortcuts."""
    from normalization.profiles import load_profile
    from pipeline.audit.benchmark_file import read_benchmark
    from pipeline.audit.checks import audit_rows
    from pipeline.audit.doubted_keys import audit_answers
    from pipeline.audit.output import write_json, write_text
    from pipeline.audit.page import check_page_path, write_audit_page
    from pipeline.audit.shared_questions import audit_overlaps
    from pipeline.commands.source_arguments import parse_settings
    from pipeline.project import open_project
    from pipeline.util.terminal import say

    if output:
        check_page_path(output)
    if language is None:
        if not Path(target, "project.toml").is_file():
            raise typer.BadParameter("give --language, such as --language ur.")
        own = open_project(Path(target)).settings.profile
        language = str(Path(target, own)) if own.endswith(".toml") else own
    profile = load_profile(language)
    rows = read_benchmark(target, language, parse_settings(columns or (), settings or ()))
    more = [audit_answers(rows, answers, profile)] if answers else []
    others = None
    if against is not None:
        others = read_benchmark(against, language, parse_settings((), against_settings or ()), "--against-set")
        more += audit_overlaps(rows, others, against, profile)
    found = audit_rows(rows, profile, more)
    print(write_json(found) if as_json else write_text(found, suggest_page=not output))
    if output:
        # Not the whole path, which would tell the page's readers about this computer.
        title = Path(target).resolve().name if Path(target).exists() else target
        write_audit_page(output, found, title, profile, others)
        say(f"Wrote every case to {output}")
