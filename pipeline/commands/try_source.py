"""Show a maintainer what one source yields, and what the build would reject, without building."""

import re
import sys

import orjson
import polars as pl

from pipeline.cleaning.chain import clean_text
from pipeline.cleaning.labels import label_items
from pipeline.cleaning.structure import find_defects
from pipeline.project import Project
from pipeline.sources.kit import describe_candidates
from pipeline.sources.registry import find_source, open_source
from pipeline.sources.rows import judge_rows
from pipeline.sources.run_adapters import read_sources
from pipeline.sources.source_result import check_yield
from pipeline.tables.fields import name_field
from pipeline.util.terminal import phrase_count, say

SHOWN_QUESTIONS = 5
SHOWN_PER_REASON = 10
# A page's text must not be able to send control codes to the terminal.
CONTROLS = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")


def try_source(project: Project, name: str, *, as_json: bool, pages: int | None) -> None:
    """Read one source, and print its questions and the rows that a build would reject. No model is called."""
    opened = open_source(find_source(name, project), project)
    (reading,) = read_sources([opened], project, pages)
    rows = reading.rows
    if reading.documents.height:
        from pipeline.pages.read_pages import read_documents

        named = pl.concat_str("document", "subject", separator=": ", ignore_nulls=True)
        _say_some("papers", reading.documents.select(named).to_series())
        # At no cost: from text layers, and from replies that are already stored.
        found, notes = read_documents(reading.documents, project, pay=False)
        for note in notes:
            say(note)
        rows = pl.concat([rows, found])
    read = judge_rows(rows)
    items, unread = read.kept, read.verdicts
    (_print_json if as_json else _print_sample)(items)
    sys.stdout.flush()

    cleaned = clean_text(items, project.profile)
    sound, labelled = find_defects(cleaned, project.profile), label_items(items, project)
    verdicts = pl.concat([unread, sound.verdicts])
    for (reason,), group in verdicts.group_by("reason", maintain_order=True):
        _say_some(str(reason), group.select(pl.coalesce("detail", "source_id")).to_series())
    for summary in reading.summary[:SHOWN_PER_REASON]:
        say(_make_printable(summary))
    for warning in (*reading.warnings, *labelled.notes):
        say(_make_printable(f"Warning: {warning}"))
    counts = f"{items.height:,} questions, {items['answer'].count():,} with a key"
    say(f"{name}: {counts}, {sound.verdicts.height:,} to be rejected; {unread.height:,} rows or pages gave none.")
    if pages and reading.is_capped:
        say(f"It stopped after {phrase_count(pages, 'page')}; leave out --pages to read the rest.")
    else:
        check_yield(opened, reading)


def _print_json(items: pl.DataFrame) -> None:
    sys.stdout.buffer.writelines(orjson.dumps(row) + b"\n" for row in describe_candidates(items))


def _print_sample(items: pl.DataFrame) -> None:
    for row in items.head(SHOWN_QUESTIONS).iter_rows(named=True):
        facts = "; ".join(filter(None, (row["subject"], row["level"], row["location"])))
        lines = [f"{row['id']} ({facts})", row["question"]]
        for position, option in enumerate(row["options"]):
            lines.append(f"{'*' if position in row['marked'] else ' '} {name_field(position)}. {option}")
        print(_make_printable("\n".join(lines)).replace("\n", "\n  "), end="\n\n")


def _say_some(heading: str, lines: pl.Series) -> None:
    say(f"{heading}: {len(lines):,}" + (f", the first {SHOWN_PER_REASON}" if len(lines) > SHOWN_PER_REASON else ""))
    for line in lines.head(SHOWN_PER_REASON):
        say(_make_printable(f"  {line}"))


def _make_printable(text: str) -> str:
    return CONTROLS.sub(" ", text)
