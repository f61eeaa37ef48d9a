"""Put the report together. It holds its own styles, script, font and data, and its policy forbids all else."""

from base64 import b64encode
from collections.abc import Sequence
from functools import partial
from hashlib import sha256
from math import ceil
from pathlib import Path
from typing import Any

import polars as pl
from markupsafe import Markup

from pipeline.audit.release import audit_release
from pipeline.audit.wording import count_finding, describe_case, describe_keys
from pipeline.html.charts import Bar, draw_bars
from pipeline.html.display import LEFT_TO_RIGHT_RUN, embed_style, isolate, load_font, shorten
from pipeline.html.templates import open_templates
from pipeline.project import Project
from pipeline.release.statistics import Rows, Statistics
from pipeline.release.table import OPTIONS
from pipeline.report.examples import find_examples
from schemas.corrections import Correction
from schemas.tables import LETTERS

HERE = Path(__file__).parent
# What the searchable list may hold, so that the page opens quickly whatever the size of the release.
MOST_ITEMS, MOST_BYTES = 50_000, 16_000_000
MOST_FORMULAS = 20_000
LONGEST_EXAMPLE = 600


def make_report(
    items: pl.DataFrame,
    statistics: Statistics,
    ledger: pl.DataFrame,
    review: pl.DataFrame,
    corrections: Sequence[Correction],
    project: Project,
) -> str:
    profile = project.profile
    environment = open_templates(HERE)
    environment.filters |= {
        "text": partial(_show_text, project=project),
        "chart": _draw_chart,
        "count_finding": count_finding,
        "describe_case": describe_case,
        "describe_keys": describe_keys,
    }
    script, font = (HERE / "report.js").read_text(encoding="utf-8"), load_font(profile)
    listed, listed_count = _list_items(items)
    drawn = _draw_formulas(items, project)
    return environment.get_template("report.html.jinja").render(
        statistics | find_examples(ledger, review, statistics["funnel"], project),
        title=project.settings.title,
        profile=profile,
        outcomes=dict(ledger["outcome"].value_counts().rows()),
        corrections=corrections,
        audit=audit_release(items, review, ledger, profile),
        letters=LETTERS,
        style=embed_style(has_maths=bool(drawn)) + Markup((HERE / "report.css").read_text(encoding="utf-8")),
        script=Markup(script),
        script_digest=b64encode(sha256(script.encode()).digest()).decode(),
        font=font and Markup(b64encode(font).decode()),
        runs=LEFT_TO_RIGHT_RUN if profile.direction == "rtl" else "",
        drawn=drawn,
        listed=listed,
        listed_count=listed_count,
    )


def _show_text(text: str | None, project: Project) -> Markup:
    return isolate(shorten(text or "", LONGEST_EXAMPLE), project.profile)


def _draw_formulas(items: pl.DataFrame, project: Project) -> dict[str, str]:
    """The HTML of each text that has LaTeX. The list's script draws all other texts itself."""
    texts = items.select(text=pl.concat_list("question", *OPTIONS))["text"].explode().drop_nulls()
    marked = texts.filter(texts.str.contains(r"[$\\{]")).unique(maintain_order=True).head(MOST_FORMULAS)
    return {text: html for text in marked if "<math" in (html := isolate(text, project.profile))}


def _draw_chart(rows: Rows, name: str, title: str) -> Markup:
    return draw_bars((Bar(_label(row[name]), row["items"]) for row in rows), title)


def _label(value: Any) -> str:
    return "not stated" if value is None else str(value)


def _list_items(items: pl.DataFrame) -> tuple[Markup, int]:
    """JSON that is safe in a script element: an array of strings for each item, in the order that report.js reads."""
    sources = pl.col("source").list.eval(pl.element().struct.field("name")).list.unique(maintain_order=True)
    fields = pl.concat_list(
        *("id", "correct_key", "subdomain", "level", "split"),
        pl.col("provenance").struct.field("key_basis"),
        sources.list.join(", "),
        "question",
        *OPTIONS,
    )
    sample = items.gather_every(ceil(items.height / MOST_ITEMS) or 1)
    encoded = sample.select(pl.struct(row=fields).struct.json_encode()).to_series()
    rows = encoded.str.strip_prefix('{"row":').str.strip_suffix("}").str.replace_all("<", r"\u003c", literal=True)
    rows = rows.gather_every(ceil(rows.str.len_bytes().cast(pl.Int64).sum() / MOST_BYTES) or 1)
    rows = rows.filter(rows.str.len_bytes().cum_sum() <= MOST_BYTES)
    return Markup(f"[{rows.str.join(',').item()}]"), len(rows)
