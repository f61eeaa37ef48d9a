"""What a stage returns: the rows that go on, and a verdict on each of the others."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

import polars as pl

from schemas.ledger import Reason
from schemas.tables import LEDGER

ROW_ID = pl.format("{}:{}", "source", "source_id").alias("id")
OUTCOMES = {reason.value: reason.outcome.value for reason in Reason}


@dataclass(frozen=True)
class Result:
    """The rows that a stage keeps, and a ledger row for each one that it removes."""

    kept: pl.DataFrame
    verdicts: pl.DataFrame = field(default_factory=LEDGER.to_frame)
    # Further tables by name, for later stages, `explain` and the report.
    tables: Mapping[str, pl.DataFrame] = field(default_factory=dict)
    # Sentences for the build's summary and `status`.
    notes: tuple[str, ...] = ()
    # False when running again could get further with the same inputs, as with pages past the cap.
    final: bool = True


def make_verdicts(rows: pl.DataFrame, reason: Reason | pl.Expr, detail: str | pl.Expr | None = None) -> pl.DataFrame:
    """Ledger rows for `rows`, which need `source` and `source_id`. The runner fills in `stage`."""
    why = reason if isinstance(reason, pl.Expr) else pl.lit(reason.value)
    judged = rows.with_columns(
        item_id=pl.col("item_id") if "item_id" in rows.columns else ROW_ID,
        stage=pl.lit(None),
        reason=why,
        detail=detail if isinstance(detail, pl.Expr) else pl.lit(detail),
    )
    outcome = pl.col("reason").cast(pl.String).replace_strict(OUTCOMES, return_dtype=pl.String)
    return judged.with_columns(outcome=outcome).select(LEDGER.names()).cast(LEDGER)


def choose_first(cases: Iterable[tuple[pl.Expr, str | pl.Expr]]) -> pl.Expr:
    """The value of the first case that holds, else null."""
    choices = [pl.when(test).then(pl.lit(str(value)) if isinstance(value, str) else value) for test, value in cases]
    return pl.coalesce(choices)


def drop_where(items: pl.DataFrame, defects: Mapping[Reason, pl.Expr], detail: pl.Expr | None = None) -> Result:
    """Remove each row that has a defect, giving the first that applies as its reason."""
    judged = items.with_columns(_defect=choose_first((test, reason) for reason, test in defects.items()))
    failed = pl.col("_defect").is_not_null()
    verdicts = make_verdicts(judged.filter(failed), pl.col("_defect"), detail)
    return Result(judged.filter(~failed).drop("_defect"), verdicts)
