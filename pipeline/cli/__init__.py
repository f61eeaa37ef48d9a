"""The `imtihan` command.

Each module here adds its commands to `app`. All of them load on every start, so they import
anything heavier than typer inside the command that needs it.
"""

import atexit
import gc
import signal
import sys
from importlib import import_module
from pathlib import Path
from pkgutil import iter_modules
from typing import Annotated

import typer

from schemas.errors import UserError, describe_error

app = typer.Typer(
    help="Turn exam PDFs, MCQ websites and question banks into an MMLU-style benchmark.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

ProjectFolder = Annotated[Path, typer.Argument(metavar="PROJECT", help="The folder that holds project.toml.")]
Columns = Annotated[
    list[str] | None,
    typer.Option("--column", metavar="ROLE=NAME", help="Name a column: question=Frage, or options=a,b,c,d."),
]
SourceSettings = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="TOML", help="""Any setting of a source, such as 'encoding = "cp1251"'."""),
]
PartialFlag = Annotated[bool, typer.Option("--partial", help="Publish although some pages still wait for a model.")]
JsonFlag = Annotated[bool, typer.Option("--json", help="Print JSON instead.")]


def main(arguments: list[str] | None = None) -> None:
    """Run a command. An error that the user can fix becomes one sentence and a non-zero exit."""
    for module in iter_modules(__path__):
        import_module(f"{__name__}.{module.name}")
    try:
        app(arguments, prog_name="imtihan")
    except (UserError, OSError) as error:
        print(f"Error: {describe_error(error)}", file=sys.stderr)
        sys.exit(1)
    except SystemExit as stop:
        if stop.code == 128 + signal.SIGINT:
            print("\nStopped. What was finished is kept; run the command again to go on.", file=sys.stderr)
        raise


def start() -> None:
    """`main`, in a process of its own."""
    # Imports, readers and matching make millions of small objects and few cycles. Looking for cycles as often as
    # Python does by default, and once more on exit, would take a fifth of the time.
    gc.set_threshold(1_000_000)
    atexit.register(gc.freeze)
    main()
