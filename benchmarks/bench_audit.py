"""`imtihan audit` beside `imtihan clean`, whose stages it shares, and what the audit adds to a build."""

from benchmarks.harness import COMMAND, ROOT, Bench, time_call, time_command
from benchmarks.projects import build_usual, grow_rows

USUAL = 28_000


def run(bench: Bench) -> None:
    usual, large = grow_rows(bench, USUAL), grow_rows(bench, 10 * USUAL)
    file, name = (usual, f"{USUAL:,} rows") if usual else (ROOT / "data/sample/bank.csv", "sample bank")
    clean = time_command(COMMAND, "clean", file, "--language", "ur", "-o", bench.scratch / "cleaned.jsonl", rounds=2)
    audit = time_command(COMMAND, "audit", file, "--language", "ur", "--json", rounds=2)
    bench.record(f"audit --json, {name}", audit, "clean", clean)
    if large:
        larger = time_command(COMMAND, "audit", large, "--language", "ur", "--json")
        bench.record("audit --json, ten times the rows", larger, name, audit)
    _time_release(bench)


def _time_release(bench: Bench) -> None:
    import polars as pl

    from pipeline.audit.release import audit_release
    from pipeline.project import open_project
    from pipeline.tables.receipts import scan_table

    name, folder, build = build_usual(bench)
    project = open_project(folder)
    released = scan_table(project, "release", "released").collect()
    given = (released, pl.read_parquet(project.build / "review.parquet"), project)
    audit = time_call(lambda: audit_release(*given))
    bench.record(f"the report's audit, {name}", audit, "whole build", build)
