"""The finding `doubted_keys`: a benchmark's rows, ranked by what models' answers say against them."""

from pathlib import Path

import polars as pl

from pipeline.audit.findings import ROWS, Finding, Section
from pipeline.opinions.answers_file import describe_lines, read_answers_file
from pipeline.opinions.doubts import weigh_opinions
from pipeline.opinions.placing import place_answers
from pipeline.tables.groups import is_among
from pipeline.util.terminal import say
from schemas.errors import UserError
from schemas.profile import Profile

MEANING = "Models that did not see the key speak against it, or report a defect. The most doubtful come first."


def audit_answers(rows: pl.DataFrame, answers: Path, profile: Profile) -> Finding:
    """`rows` are a reader's. `answers` is a file of opinions on them."""
    opinions = read_answers_file(answers)
    items = rows.filter(pl.col("reason").is_null()).select(
        "id", "question", "options", "source", "subject", key="answer"
    )
    unknown = opinions.filter(~is_among("id", rows["id"]))
    if unknown.height == opinions.height:
        raise UserError(f'No id in {answers} is one of the benchmark\'s, which look like "{rows["id"][0]}".')
    latest = opinions.unique(["id", "model"], keep="last", maintain_order=True)
    placed = place_answers(latest.join(items.select("id", "options"), on="id"), profile)
    unplaced = placed.filter(pl.col("choice").is_null(), pl.col("defect").is_null())
    for line in (
        *describe_lines(unknown, answers, "the benchmark has no such id"),
        *describe_lines(unplaced, answers, "the answer is not the text of one option"),
    ):
        say(line)
    return report_doubts(weigh_opinions(items, placed).ranked, items)


def report_doubts(doubts: pl.DataFrame, items: pl.DataFrame) -> Finding:
    """The finding for a table of DOUBTS. `items` has each one's `id` and `question`."""
    cases = doubts.join(items.select("id", "question"), on="id", maintain_order="left")
    return Finding(Section.KEYS, "doubted_keys", MEANING, cases.select(ROWS, "question", "score", detail="reason"))
