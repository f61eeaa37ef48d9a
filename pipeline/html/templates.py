"""Set up Jinja the same way for every page and for the card. A name that a template lacks is an error."""

from collections.abc import Callable
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined


def open_templates(folder: Path, escape: Callable[[object], str] | None = None) -> Environment:
    """Every printed value is escaped: as HTML, or by `escape` for a text file, which also keeps its last line break."""
    environment = Environment(
        loader=FileSystemLoader(folder),
        autoescape=escape is None,
        finalize=escape,
        keep_trailing_newline=escape is not None,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"n": "{:,}".format, "share": "{:.1%}".format}
    return environment
