"""Real rows that show what each count of the report stands for. However large the build, only a few are shown."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import polars as pl

from pipeline.html.cards import list_one_repair
from pipeline.project import Project
from pipeline.tables.groups import is_among
from pipeline.tables.receipts import locate_table, scan_table
from schemas.ledger import Outcome, Reason

EXAMPLES = 3
# Variants are a judgement, where exact copies are a fact, so many more of them are shown.
GROUPS = {Reason.FUZZY_DUPLICATE: 30, Reason.DECIDED_DUPLICATE: 5, Reason.EXACT_DUPLICATE: 5}
DOUBTFUL_PAIRS = 10
COPIES_OF_A_GROUP = 4
TEXT = ("id", "question", "options", "marked")
IS_MERGED = pl.col("outcome") == Outcome.MERGED.value


@dataclass(frozen=True)
class ReasonExamples:
    """How many rows of the ledger have one reason, and cards of a few of them."""

    reason: Reason
    rows: int
    # The items that these rows belong to.
    items: int
    shown_items: int
    cards: pl.DataFrame


@dataclass(frozen=True)
class RuleExamples:
    """How often one rule of cleaning changed a stem or an option, and cards of a few of those changes."""

    stage: str
    name: str
    changes: int
    cards: pl.DataFrame


def find_reason_examples(ledger: pl.DataFrame, project: Project) -> list[ReasonExamples]:
    """One entry for each reason, the most common first. `ledger` needs each row's `id`."""
    entries = []
    for (name,), rows in ledger.select("id", "item_id", "reason").drop_nulls("reason").group_by("reason"):
        reason, firsts = Reason(name), rows.filter(pl.col("item_id").is_first_distinct())
        sample = _spread(firsts, GROUPS.get(reason, EXAMPLES))
        entries.append(ReasonExamples(reason, rows.height, firsts.height, sample.height, _gather(ledger, sample)))
    if not entries:
        return []
    texts = read_source_text(pl.concat(entry.cards["id"] for entry in entries), project)
    entries.sort(key=lambda entry: (-entry.rows, entry.reason))
    return [replace(entry, cards=entry.cards.join(texts, "id", "left", maintain_order="left")) for entry in entries]


def find_pair_examples(review: pl.DataFrame, ledger: pl.DataFrame, project: Project) -> pl.DataFrame:
    """Cards of the likeliest of the doubtful pairs. Each item is shown by a row that was not merged away."""
    pairs = review.head(DOUBTFUL_PAIRS).with_row_index("case").select("case", item_id=pl.concat_list("a", "b"))
    ends = pairs.explode("item_id", empty_as_null=False)
    rows = ledger.filter(is_among("item_id", ends["item_id"]), ~IS_MERGED).unique("item_id", keep="first")
    cards = ends.join(rows, on="item_id", maintain_order="left").select("case", "id", "outcome")
    return cards.join(read_source_text(cards["id"], project), "id", "left", maintain_order="left")


def find_rule_examples(stages: Sequence[str], project: Project) -> list[RuleExamples]:
    """One entry for each rule that changed a text, stage by stage."""
    return [
        rule
        for stage in stages
        if locate_table(project, stage, "changes").exists()
        for rule in _list_rules(stage, project)
    ]


def _spread(rows: pl.DataFrame, count: int) -> pl.DataFrame:
    """Choose evenly spaced rows. Rows that are next to each other would all come from one page of one source."""
    count = min(count, rows.height)
    return rows[[(2 * step + 1) * rows.height // (2 * count) for step in range(count)]]


def _gather(ledger: pl.DataFrame, sample: pl.DataFrame) -> pl.DataFrame:
    """One case for each row of the sample: the row itself, and those copies of it that were not merged away."""
    return (
        sample.select("item_id", sampled="id")
        .with_row_index("case")
        .join(ledger.filter(is_among("item_id", sample["item_id"])), on="item_id")
        .filter(~IS_MERGED | (pl.col("id") == pl.col("sampled")))
        .sort("case", IS_MERGED, "source", "source_id")
        .filter(pl.int_range(pl.len()).over("case") < COPIES_OF_A_GROUP)
        .select("case", "id", "outcome", remark="detail")
    )


def read_source_text(ids: pl.Series, project: Project) -> pl.DataFrame:
    """The rows' text as their sources have it. A row that may not be redistributed has none."""
    refusing = [stage for stage in ("collect", "extract") if locate_table(project, stage, "refused").exists()]
    tables = [scan_table(project, "extract"), *(scan_table(project, stage, "refused") for stage in refusing)]
    return pl.concat(table.select(TEXT).filter(is_among("id", ids)) for table in tables).collect()


def _list_rules(stage: str, project: Project) -> list[RuleExamples]:
    changes = scan_table(project, stage, "changes").with_row_index()
    rules = changes.select("rule", "index").collect().partition_by("rule", as_dict=True)
    samples = [index for rows in rules.values() for index in _spread(rows, EXAMPLES)["index"]]
    shown = changes.filter(pl.col("index").is_in(samples)).collect()
    return [
        RuleExamples(stage, str(name), rows.height, shown.filter(rule=name).select("id", list_one_repair()))
        for (name,), rows in sorted(rules.items(), key=lambda rule: -rule[1].height)
    ]
