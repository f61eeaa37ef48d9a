"""Call a stage with its tables, check that no row vanished, and store the result in one step."""

from pkgutil import resolve_name
from time import perf_counter

import polars as pl

from pipeline.files import digest_path, digest_value, replacing_folder, write_parquet
from pipeline.plan import Stage
from pipeline.project import Project
from pipeline.receipts import Count, Receipt, locate_stage, scan_table
from pipeline.result import ROW_ID, Result
from schemas.ledger import Outcome


class LostRowsError(RuntimeError):
    """A stage broke its contract. This is a bug in the stage, not in the user's data."""


def execute(project: Project, stage: Stage, earlier: list[Receipt], fingerprint: str) -> Receipt:
    start = perf_counter()
    arguments = {name: _load_argument(project, name, earlier) for name in stage.takes}
    result: Result = resolve_name(f"pipeline.stages.{stage.function}")(*arguments.values())
    given = arguments.get(stage.gives)
    check_rows(stage.name, given if isinstance(given, pl.DataFrame) else None, result)

    verdicts = result.verdicts.with_columns(pl.col("stage").fill_null(stage.name))
    tables = {stage.gives: result.kept, "verdicts": verdicts, **result.tables}
    with replacing_folder(locate_stage(project, stage.name)) as draft:
        for name, table in tables.items():
            write_parquet(table, draft / f"{name}.parquet", "lz4")
        receipt = Receipt(
            count=count_rows(stage.name, stage.gives, given if isinstance(given, pl.DataFrame) else None, result),
            notes=list(result.notes),
            seconds=round(perf_counter() - start, 3),
            final=result.final,
            fingerprint=fingerprint,
            written=digest_value(stage.writes(project)),
            tables={name: digest_path(draft / f"{name}.parquet") for name in tables},
        )
        receipt.save(draft)
    return receipt


def _load_argument(project: Project, name: str, earlier: list[Receipt]) -> object:
    match name:
        case "project":
            return project
        case "profile":
            return project.profile
        case "funnel":
            return [receipt.count for receipt in earlier]
        case "verdicts":
            return pl.concat(scan_table(project, receipt.count.stage, name) for receipt in earlier).collect()
    latest = next(receipt for receipt in reversed(earlier) if name in receipt.tables)
    return scan_table(project, latest.count.stage, name).collect()


def check_rows(stage: str, given: pl.DataFrame | None, result: Result) -> None:
    """Every row that went in comes out or has a verdict, and none does both or appears twice."""
    accounted = pl.concat([result.kept.select(ROW_ID), result.verdicts.select(ROW_ID)])
    faults = {"listed twice": accounted.filter(pl.col("id").is_duplicated())}
    if given is not None:
        faults["lost"] = given.select(ROW_ID).join(accounted, on="id", how="anti")
    for fault, rows in faults.items():
        if rows.height:
            raise LostRowsError(f"The {stage} stage {fault} {rows.height:,} rows, such as {rows['id'][0]}.")


def count_rows(stage: str, unit: str, given: pl.DataFrame | None, result: Result) -> Count:
    """Count items, so that each line of the funnel is the line above less what was merged, held and dropped."""
    removed = result.verdicts.filter(pl.col("outcome") != Outcome.MERGED.value).unique("item_id", maintain_order=True)

    def count_reasons(outcome: Outcome) -> dict[str, int]:
        counts = removed.filter(pl.col("outcome") == outcome.value).group_by("reason").len()
        return dict(counts.sort("len", "reason", descending=[True, False]).rows())

    kept = _count_items(result.kept)
    merged = 0 if given is None else max(0, _count_items(given) - kept - removed.height)
    return Count(stage, unit, kept, merged, count_reasons(Outcome.HELD), count_reasons(Outcome.DROPPED))


def _count_items(rows: pl.DataFrame) -> int:
    return rows["item_id"].n_unique() if "item_id" in rows.columns else rows.height
