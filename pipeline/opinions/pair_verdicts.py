"""state/pair_verdicts.parquet: what models said about pairs of copies that may be one question.

`a` and `b` are lasting ids, so a verdict lapses when either question's meaning changes. A verdict never merges
anything: it only brings a pair before the coordinator.
"""

import polars as pl

from pipeline.project import Project
from pipeline.tables.state import read_state, write_state

# `verdict` is "same", "different" or "unsure".
PAIR_VERDICTS = pl.Schema(dict.fromkeys(("a", "b", "model", "verdict"), pl.String))
SORTED_ENDS = {"a": pl.min_horizontal("a", "b"), "b": pl.max_horizontal("a", "b")}


def add_pair_verdicts(project: Project, verdicts: pl.DataFrame) -> None:
    """Store verdicts. Each replaces what its model said earlier about the same pair."""
    from filelock import FileLock

    with FileLock(project.state / "opinions.lock"):
        stored = read_state(project, "pair_verdicts", PAIR_VERDICTS)
        added = verdicts.select(PAIR_VERDICTS.names()).cast(PAIR_VERDICTS).with_columns(**SORTED_ENDS)
        latest = pl.concat([stored, added]).unique(["a", "b", "model"], keep="last").sort("a", "b", "model")
        if not latest.equals(stored):
            write_state(project, "pair_verdicts", latest)


def gather_pair_verdicts(copies: pl.DataFrame, project: Project) -> pl.DataFrame:
    """The verdicts on pairs of today's items, those that most models call the same first.

    `copies` needs `lasting_id` and `item_id`. The result has `a` and `b` (item ids, the smaller first), and `same`,
    `different` and `unsure`: the names of the models that said so.
    """
    verdicts = read_state(project, "pair_verdicts", PAIR_VERDICTS)
    items = pl.col("a", "b").replace_strict(
        copies["lasting_id"], copies["item_id"], default=None, return_dtype=pl.String
    )
    pairs = verdicts.with_columns(items).filter(pl.col("a") != pl.col("b")).with_columns(**SORTED_ENDS)
    models = {
        verdict: pl.col("model").filter(pl.col("verdict") == verdict).unique().sort()
        for verdict in ("same", "different", "unsure")
    }
    grouped = pairs.group_by("a", "b").agg(**models)
    order = pl.col("same").list.len(), pl.col("different").list.len(), "a", "b"
    return grouped.sort(*order, descending=[True, False, False, False])
