"""Call a stage with its tables, check that no row vanished, and store the result in one step."""

from time import perf_counter, time

import polars as pl

from pipeline.project import Project
from pipeline.stages.stage import Stage
from pipeline.tables.accounting import check_rows, count_rows
from pipeline.tables.receipts import Receipt, locate_stage, scan_table
from pipeline.util.files import digest_path, digest_value, replacing_folder, write_parquet


def execute(project: Project, stage: Stage, earlier: list[Receipt], fingerprint: str) -> Receipt:
    """Run the stage and store its tables. `earlier` are the receipts of the stages before it."""
    start, started_at = perf_counter(), time()
    arguments = {name: _load_argument(project, name, earlier) for name in stage.takes}
    result = stage.function(**arguments)
    given = arguments.get(stage.gives)
    given = given if isinstance(given, pl.DataFrame) else None
    check_rows(stage.name, given, result)
    count = count_rows(stage.name, stage.gives, given, result)
    # The inputs are let go before the results are written, which takes memory too.
    del arguments, given

    verdicts = result.verdicts.with_columns(pl.col("stage").fill_null(stage.name))
    tables = {stage.gives: result.kept, "verdicts": verdicts, **result.tables}
    with replacing_folder(locate_stage(project, stage.name)) as draft:
        for name, table in tables.items():
            write_parquet(table, draft / f"{name}.parquet", "lz4")
        receipt = Receipt(
            count=count,
            notes=list(result.notes),
            started_at=started_at,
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
    # A large file is read in pieces. Once such a table gains a column, Polars would copy all of it at every step.
    return scan_table(project, latest.count.stage, name).collect().rechunk()
