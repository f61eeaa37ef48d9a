"""Real rows that show what each count of the report stands for. However large the build, only a few are read."""

import unicodedata
from collections.abc import Sequence
from typing import Any

import polars as pl
from rapidfuzz.distance import Levenshtein

from pipeline.project import Project
from pipeline.tables.groups import is_among
from pipeline.tables.receipts import locate_table, scan_table
from pipeline.tables.result import ROW_ID
from schemas.ledger import Outcome, Reason

Row = dict[str, Any]

EXAMPLES = 3
# Variants are a judgement, where exact copies are a fact, so many more of them are shown.
GROUPS = {Reason.FUZZY_DUPLICATE: 30, Reason.DECIDED_DUPLICATE: 5, Reason.EXACT_DUPLICATE: 5}
DOUBTFUL_PAIRS = 10
COPIES_OF_A_GROUP = 4
CONTEXT = 60
MOST_SWAPS = 4


def find_examples(ledger: pl.DataFrame, review: pl.DataFrame, stages: Sequence[Row], project: Project) -> Row:
    """`stages` are the lines of the funnel."""
    ledger = ledger.with_columns(ROW_ID)
    left_out = ledger.filter(pl.col("outcome").is_in([Outcome.HELD.value, Outcome.DROPPED.value]))
    reasons: list[Row] = [
        {"reason": Reason(reason), "count": rows.height, "groups": _gather(ledger, _spread(rows, EXAMPLES))}
        for (reason,), rows in left_out.unique(["reason", "item_id"], keep="first", maintain_order=True)
        .partition_by("reason", as_dict=True)
        .items()
    ]
    merges: list[Row] = []
    for reason, most in GROUPS.items():
        merged = ledger.filter(pl.col("reason") == reason.value)
        if merged.height:
            sample = _spread(merged.filter(pl.col("item_id").is_first_distinct()), most)
            merges.append({"reason": reason, "count": merged.height, "groups": _gather(ledger, sample)})
    pairs = [[{"id": a}, {"id": b}] for a, b in review.head(DOUBTFUL_PAIRS).select("a", "b").rows()]

    groups = [*(group for entry in (*reasons, *merges) for group in entry["groups"]), *pairs]
    _add_source_text([copy for group in groups for copy in group], project)
    return {
        "reasons": sorted(reasons, key=lambda entry: (-entry["count"], entry["reason"])),
        "merges": merges,
        "doubtful": {"count": review.height, "groups": pairs},
        "rules": [rule for line in stages for rule in _list_rules(line["stage"], project)],
    }


def _spread(rows: pl.DataFrame, count: int) -> pl.DataFrame:
    """Evenly spaced rows, since neighbours come from one page of one source."""
    count = min(count, rows.height)
    return rows[[(2 * step + 1) * rows.height // (2 * count) for step in range(count)]]


def _gather(ledger: pl.DataFrame, sample: pl.DataFrame) -> list[list[Row]]:
    """For each row of the sample, the copies that explain it: those that were not merged away, and itself."""
    copies = ledger.filter(is_among("item_id", sample["item_id"]))
    stands = pl.col("outcome") != Outcome.MERGED.value
    groups = []
    for id_, item_id in sample.select("id", "item_id").rows():
        group = copies.filter(pl.col("item_id") == item_id, stands | (pl.col("id") == id_))
        groups.append(group.sort(~stands, maintain_order=True).head(COPIES_OF_A_GROUP).to_dicts())
    return groups


def _add_source_text(copies: list[Row], project: Project) -> None:
    """As the source has it. A row that collect refused has none, so nothing that may not be passed on is shown."""
    wanted = scan_table(project, "extract").filter(pl.col("id").is_in([copy["id"] for copy in copies]))
    texts = {row["id"]: row for row in wanted.select("id", "question", "options", "marked").collect().to_dicts()}
    for copy in copies:
        copy |= texts.get(copy["id"], {})


def _list_rules(stage: str, project: Project) -> list[Row]:
    if not locate_table(project, stage, "changes").exists():
        return []
    changes = scan_table(project, stage, "changes").with_row_index()
    rules = changes.select("rule", "index").collect().partition_by("rule", as_dict=True)
    samples = [index for rows in rules.values() for index in _spread(rows, EXAMPLES)["index"]]
    shown = changes.filter(pl.col("index").is_in(samples)).collect().to_dicts()
    return [
        {
            "stage": stage,
            "name": name,
            "count": rows.height,
            "changes": [
                change | _compare(change["before"], change["after"]) for change in shown if change["rule"] == name
            ],
        }
        for (name,), rows in sorted(rules.items(), key=lambda rule: -rule[1].height)
    ]


def _compare(before: str, after: str) -> Row:
    """Both texts around their first difference, and the swaps by name, since many are invisible on the page."""
    first = next((at for at, pair in enumerate(zip(before, after, strict=False)) if len(set(pair)) > 1), None)
    start = max(0, (min(len(before), len(after)) if first is None else first) - CONTEXT)
    old, new = before[start : start + 4 * CONTEXT], after[start : start + 4 * CONTEXT]
    cut = max(len(before), len(after)) > start + 4 * CONTEXT
    # Where the texts were cut they differ for no other reason.
    edits = [
        op for op in Levenshtein.opcodes(old, new) if op.tag != "equal" and (not cut or op.src_start < 2 * CONTEXT)
    ]
    swaps = dict.fromkeys(
        (_name(old[op.src_start : op.src_end]), _name(new[op.dest_start : op.dest_end])) for op in edits
    )
    opening, closing = "…" * bool(start), "…" * cut
    return {"before": opening + old + closing, "after": opening + new + closing, "swaps": list(swaps)[:MOST_SWAPS]}


def _name(text: str) -> str:
    if not text:
        return "nothing"
    if len(set(text)) > 2:
        return f"{len(text)} characters"
    names = [unicodedata.name(character, f"U+{ord(character):04X}").lower() for character in dict.fromkeys(text)]
    return " + ".join(names) + (f" ({len(text)} in all)" if len(text) > len(names) else "")
