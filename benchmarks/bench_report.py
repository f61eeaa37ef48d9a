"""The report and the audit's page: what they cost to write, and how soon a browser opens and searches them."""

import os
import shutil
from pathlib import Path

from benchmarks.harness import COMMAND, Bench, Timing, time_call, time_command
from benchmarks.projects import build_usual, grow_project

LARGE = 280_000


def run(bench: Bench) -> None:
    name, usual, build = build_usual(bench)
    written = _time_writing(usual)
    bench.record(f"write the report, {name}", written, "whole build", build)
    times = _time_pages(usual, usual / "build/release", bench)
    for what, timing in times.items():
        bench.record(f"{what}, {name}", timing)

    if large := grow_project(bench, LARGE):
        time_command(COMMAND, "build", large, "--direct")
        bench.record("write the report, ten times the rows", _time_writing(large), name, written)
        for what, timing in _time_pages(large, large / "rows.jsonl", bench).items():
            bench.record(f"{what}, ten times the rows", timing, name, times[what])
        bench.record("diff of the two", time_command(COMMAND, "diff", usual, large))


def _time_writing(folder: Path) -> Timing:
    import json

    import polars as pl

    from pipeline.project import open_project
    from pipeline.report.page import write_report
    from pipeline.tables.receipts import scan_table

    project = open_project(folder)
    items = scan_table(project, "release", "released").collect()
    statistics = json.loads((project.release / "statistics.json").read_bytes())
    ledger, review, doubts = (
        pl.read_parquet(project.build / f"{name}.parquet") for name in ("ledger", "review", "doubts")
    )
    return time_call(
        lambda: write_report(project.build / "report.html", items, statistics, ledger, review, doubts, [], project)
    )


def _time_pages(project: Path, audited: Path, bench: Bench) -> dict[str, Timing]:
    from playwright.sync_api import sync_playwright

    audit = bench.make_folder() / "audit.html"
    times = {"audit -o": time_command(COMMAND, "audit", audited, "--language", "ur", "-o", audit)}
    if not (chromium := os.environ.get("CHROMIUM") or shutil.which("chromium")):
        return times
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=chromium) as browser:
        page = browser.new_page()

        def open_report() -> None:
            page.goto((project / "build/report.html").as_uri())
            page.wait_for_selector("#list article")

        def search(words: str) -> None:
            page.fill("input", words)
            page.wait_for_selector("#found[aria-busy=false]", timeout=120_000)

        return times | {
            "open the audit's page": time_call(lambda: page.goto(audit.as_uri()), rounds=3),
            "open the report": time_call(open_report, rounds=3),
            "first search": time_call(lambda: search("پاکستان")),
            "second search": time_call(lambda: search("اقبال")),
        }
