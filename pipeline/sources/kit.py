"""Start a new source, and hold any adapter to the contract that the later stages rely on."""

import json
import re
import sys
import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from string import Template
from types import ModuleType
from typing import Any

import polars as pl

from pipeline.project import Project, open_project
from pipeline.sources.registry import SHIPPED, Opened, bind_parse, find_source, open_source
from pipeline.sources.rows import ROWS
from pipeline.sources.run_adapters import read_sources
from pipeline.sources.source_result import SourceResult, check_yield
from pipeline.tables.fields import name_field
from pipeline.util.files import digest_path, replacing
from pipeline.web.errors import FetchError
from pipeline.web.scope import parse_url
from schemas.candidate import Snapshot
from schemas.errors import UserError
from schemas.ledger import Reason

TEMPLATES = Path(__file__).with_name("templates")
PACKAGES = ("flows", "normalization", "pipeline", "schemas")


def start_source(project: Project, name: str, url: str | None, *, api: bool = False) -> list[Path]:
    """Write an adapter for HTML pages or a JSON `api`, and give its files. Nothing is overwritten or fetched."""
    if not re.fullmatch(r"[^\W\d][\w-]{0,79}", name):
        raise UserError(f'"{name}" cannot name a source and its file; use a letter, then letters, digits, _ or -.')
    if name in (*SHIPPED, *PACKAGES, *sys.stdlib_module_names, *(source.name for source in project.settings.sources)):
        raise UserError(f'"{name}" already names a source, an adapter or a Python module; choose another name.')
    kind, keys = "api" if api else "html", f"{name}-keys.json"
    files = {"adapter": f"{name}.py", "page": f"tests/{name}.{'json' if api else 'html'}"}
    files |= ({"keys": f"tests/{keys}"} if api else {}) | {"test": f"tests/test_{name}.py"}
    paths = {template: project.folder / file for template, file in files.items()}
    if taken := [path for path in paths.values() if path.exists()]:
        raise UserError(f"{taken[0]} exists; move it, or choose another name.")
    try:
        origin = {"url": str(parse_url(url))} if url else {"path": files["page"]}
    except FetchError as error:
        raise UserError(f"--url: {error}.") from None
    entry = {"name": name, "adapter": files["adapter"], **origin, "min_items": 1}
    lines = [f"{key} = {json.dumps(value, ensure_ascii=False)}" for key, value in entry.items()]
    table = "\n".join(
        ["", "[[sources]]", *lines, '# subject = ""  # if the adapter reports none', '# license = ""', ""]
    )
    settings = (project.folder / "project.toml").resolve()
    old = settings.read_bytes()
    new = old + (b"" if old.endswith(b"\n") else b"\n") + table.encode()
    try:
        tomllib.loads(new.decode("utf-8-sig"))
    except tomllib.TOMLDecodeError:
        raise UserError(f"{settings} lists its sources inline; write each as a [[sources]] table first.") from None
    for template, path in paths.items():
        with replacing(path) as draft:
            text = Template((TEMPLATES / f"{kind}_{template}.txt").read_text(encoding="utf-8"))
            draft.write_text(text.substitute(name=name, keys=keys), encoding="utf-8")
    with replacing(settings) as draft:
        draft.write_bytes(new)
    return [*paths.values(), settings]


def check_source(
    folder: Path, name: str, page: Path | None = None, others: Mapping[str, Path] | None = None
) -> list[dict[str, Any]]:
    """A source's candidates as `source try --json` prints them, if its adapter keeps the contract.

    With `page`, that saved file is read instead of the source. `others` are the saved replies of the addresses that
    `parse` fetches, each under the end of its address, as in {"/keys?page=1": file}.
    """
    project = open_project(folder)
    opened = open_source(find_source(name, project), project)
    opened = _read_saved_instead(opened, page.resolve(), others or {}) if page else opened
    first, second = (read_sources([opened], project)[0] for _ in range(2))
    check_yield(opened, first)
    if broken := [promise for promise, kept in _check_contract(first, second, project).items() if not kept]:
        raise AssertionError(f'Source "{name}" breaks the contract: {"; ".join(broken)}.')
    return list(describe_candidates(first.rows.filter(pl.col("reason").is_null())))


def describe_candidates(items: pl.DataFrame) -> Iterator[dict[str, Any]]:
    """Each question as `source try --json` prints it."""
    for row in items.select("source_id", "question", "options", "answer").iter_rows(named=True):
        yield row | {"answer": None if row["answer"] is None else name_field(row["answer"])}


def _read_saved_instead(opened: Opened, page: Path, others: Mapping[str, Path]) -> Opened:
    source = opened.source.model_copy(update={"min_items": 1})
    if opened.way != "discover":
        return replace(opened, source=source.model_copy(update={"url": (), "path": str(page)}))
    snapshot = Snapshot(url=getattr(source, "url", None) or page.name, body=page.read_bytes())
    adapter = ModuleType(opened.adapter.__name__)
    vars(adapter).update(vars(opened.adapter), discover=lambda source, fetch: [snapshot])

    def fetch_saved(address: str) -> Snapshot:
        if not (endings := [ending for ending in others if address.endswith(ending)]):
            raise UserError(f"parse fetches {address}; save its reply, and list the address and file in `others`.")
        return Snapshot(url=address, body=others[max(endings, key=len)].read_bytes())

    vars(adapter).update(parse=lambda page: bind_parse(opened.adapter, source, fetch_saved)(page))
    return replace(opened, source=source, adapter=adapter)


def _check_contract(first: SourceResult, second: SourceResult, project: Project) -> dict[str, bool]:
    rows, documents = first.rows, first.documents
    rejected = rows.filter(pl.col("reason").is_not_null())
    published = pl.concat([table[column] for table in (rows, documents) for column in ("url", "document")])
    return {
        "rows have the shared columns": rows.schema == ROWS,
        "a second reading gives the same rows and ids": rows.equals(second.rows) and documents.equals(second.documents),
        "each row has an id of its own": not rows["id"].has_nulls() and rows["id"].is_unique().all(),
        "each row says where it is": not rows["location"].has_nulls(),
        "each rejection has a known reason": set(rejected["reason"]) <= set(Reason),
        "each rejection gives its cause": not rejected["detail"].has_nulls(),
        "a key is one of the options": (rows["answer"] < rows["options"].list.len()).all(),
        "no local path is published": not published.str.contains(str(project.folder), literal=True).any(),
        "each document is where its row says": all(
            digest_path(project.folder / path) == digest for path, digest in documents.select("path", "sha256").rows()
        ),
    }
