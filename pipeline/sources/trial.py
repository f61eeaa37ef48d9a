"""Show a maintainer what one source yields, and what the build would reject, without building."""

import sys
from pkgutil import resolve_name

import orjson
import polars as pl

from pipeline.project import Project
from pipeline.result import make_verdicts
from pipeline.sources.reading import check_yield, read_sources
from pipeline.sources.registry import find_source, open_source
from pipeline.sources.rows import ROWS
from pipeline.terminal import say
from schemas.tables import ITEMS, LETTERS

SHOWN_QUESTIONS = 5
SHOWN_PER_REASON = 10
# The stages that judge a question by itself.
STAGES = ("characters:clean_characters", "punctuation:clean_punctuation", "structure:check_structure")


def try_source(project: Project, name: str, *, as_json: bool) -> None:
    opened = open_source(find_source(name, project), project)
    (reading,) = read_sources([opened], project)
    rows = reading.rows
    if reading.documents.height:
        previewed = resolve_name("pipeline.pages.preview:preview_documents")(reading.documents, project)
        rows = pl.concat([rows, previewed.select(ROWS.names())])
    rejected = pl.col("reason").is_not_null()
    items = rows.filter(~rejected).select(ITEMS.names())
    (_print_json if as_json else _print_sample)(items)
    verdicts = make_verdicts(rows.filter(rejected), pl.col("reason"), pl.col("detail"))
    _say_verdicts(verdicts)
    say(f"{name}: {items.height:,} questions; {verdicts.height:,} rejected.")
    check_yield(opened, reading)


def _name_option(position: int | None) -> str | None:
    return None if position is None else chr(ord(LETTERS[0]) + position)


def _print_json(items: pl.DataFrame) -> None:
    for row in items.select("source_id", "question", "options", "answer").iter_rows(named=True):
        sys.stdout.write(orjson.dumps(row | {"answer": _name_option(row["answer"])}).decode() + "\n")


def _print_sample(items: pl.DataFrame) -> None:
    for row in items.head(SHOWN_QUESTIONS).iter_rows(named=True):
        print(f"{row['source_id']}  ({row['location']})\n  {row['question']}")
        for position, option in enumerate(row["options"]):
            print(f"  {'*' if position in row['marked'] else ' '} {_name_option(position)}. {option}")


def _say_verdicts(verdicts: pl.DataFrame) -> None:
    for (reason,), group in verdicts.group_by("reason", maintain_order=True):
        say(f"{reason}: {group.height:,}")
        for detail in group["detail"].head(SHOWN_PER_REASON):
            say(f"  {detail}")
