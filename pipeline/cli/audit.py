"""`imtihan audit`: find what is wrong with a benchmark that already exists."""

from typing import Annotated

import typer

from pipeline.cli import JsonFlag, app


@app.command()
def audit(
    target: Annotated[
        str,
        typer.Argument(metavar="FILE_OR_DATASET", help="A file, a folder, a release, or OWNER/NAME on the Hub."),
    ],
    language: Annotated[str, typer.Option(help="ur, kk or ru, a shipped profile's name, or a profile's .toml file.")],
    columns: Annotated[
        list[str] | None,
        typer.Option("--column", metavar="ROLE=NAME", help="Name a column: question=Frage, or options=a,b,c,d."),
    ] = None,
    settings: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="TOML", help="""Any setting of a source, such as 'splits = ["test"]'."""),
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Find a benchmark's duplicates, leaks, defects and shortcuts."""
    from normalization.profiles import load_profile
    from pipeline.audit.checks import audit_rows
    from pipeline.audit.reading import parse_settings, read_benchmark
    from pipeline.audit.wording import write_json, write_text

    profile = load_profile(language)
    found = audit_rows(read_benchmark(target, language, parse_settings(columns or (), settings or ())), profile)
    print(write_json(found) if as_json else write_text(found))
