"""Write reference/settings.md from the classes that check the settings, so that no setting goes undocumented.

Run `make docs` after you add or change a setting. A setting's text is the docstring on the line below it.
"""

import ast
import inspect
import json
import textwrap
from collections.abc import Iterator
from importlib import import_module
from itertools import pairwise
from pathlib import Path
from typing import Literal, get_args, get_origin

from pydantic import BaseModel
from pydantic.fields import FieldInfo
from pydantic_core import to_jsonable_python

from pipeline.sources.registry import SHIPPED
from schemas.corrections import Corrections
from schemas.profile import Profile
from schemas.project import ProjectSettings
from schemas.source import Source, WebSource

PAGE = Path(__file__).with_name("reference") / "settings.md"
LONGEST_DEFAULT = 40
OPENING = """\
# Settings

Every setting, with its default. An unknown setting is an error that suggests the nearest one. This page is written from
the code by `make docs`.
"""


def write_page() -> str:
    """The text of the page. It raises an error that names every setting without a docstring."""
    lines = [OPENING, "## project.toml\n", *describe(ProjectSettings, "", skip={"sources"})]
    lines += ["## Sources\n", "Every `[[sources]]` table has these.\n", *describe(Source, "")]
    lines += ["### Sources on the web\n", "`site`, `pdf` and your own adapters also have these.\n"]
    lines += describe(WebSource, "", skip=set(Source.model_fields))
    for name in SHIPPED:
        settings = import_module(f"pipeline.sources.{name}").Settings
        shared = WebSource if issubclass(settings, WebSource) else Source
        lines += [f"### The {name} adapter\n", *describe(settings, "sources.", skip=set(shared.model_fields))]
    lines += ["## corrections.toml\n", *describe(Corrections, ""), "## A profile\n", *describe(Profile, "")]
    if missing := [line for line in lines if line.endswith("|  |")]:
        raise ValueError("These settings have no docstring:\n" + "\n".join(missing))
    return "\n".join(lines)


def describe(model: type[BaseModel], prefix: str, skip: set[str] | None = None) -> Iterator[str]:
    """A table of the model's plain settings, and then a section for each table inside it."""
    texts = read_docstrings(model)
    fields = {name: field for name, field in model.model_fields.items() if name not in (skip or ())}
    inner = {name: found for name, field in fields.items() if (found := find_model(field.annotation))}
    if plain := [name for name in fields if name not in inner]:
        yield "| Setting | Default | Meaning |\n|---|---|---|"
        for name in plain:
            meaning = " ".join(texts.get(name, "").split()).replace("|", "\\|")
            yield f"| `{fields[name].alias or name}` | {show_default(fields[name])} | {meaning} |"
        yield ""
    for name, found in inner.items():
        kind = get_origin(fields[name].annotation)
        path = f"{prefix}{name}" + ".NAME" * (kind is dict)
        yield f"#### `[[{path}]]`\n" if kind is tuple else f"#### `[{path}]`\n"
        if name in texts:
            yield texts[name] + "\n"
        yield from describe(found, f"{path}.")


def read_docstrings(model: type[BaseModel]) -> dict[str, str]:
    """The text below each field, in the model and in the classes that it extends."""
    texts = {}
    for parent in reversed(model.__mro__[: model.__mro__.index(BaseModel)]):
        [definition] = ast.parse(textwrap.dedent(inspect.getsource(parent))).body
        for field, below in pairwise(definition.body):
            if isinstance(field, ast.AnnAssign) and isinstance(below, ast.Expr):
                texts[field.target.id] = inspect.cleandoc(below.value.value)
    return texts


def find_model(annotation: object) -> type[BaseModel] | None:
    """The settings class inside a type such as `dict[str, Price]`, if there is one."""
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return annotation
    parts = () if get_origin(annotation) is Literal else get_args(annotation)
    return next(filter(None, map(find_model, parts)), None)


def show_default(field: FieldInfo) -> str:
    """The default as TOML would write it. An empty one is left blank."""
    if field.is_required():
        return "required"
    default = to_jsonable_python(field.get_default(call_default_factory=True))
    shown = json.dumps(default, ensure_ascii=False).replace("|", "\\|")
    return "" if default in (None, "", [], {}) else f"`{shown}`" if len(shown) <= LONGEST_DEFAULT else "built in"


if __name__ == "__main__":
    PAGE.write_text(write_page(), encoding="utf-8")
