"""The release stage with its report, a diff, and the report in a browser: at the usual size and at ten times that."""

import os
import shutil
import sys
from pathlib import Path

from benchmarks.harness import COMMAND, Bench, Timing, time_call, time_command
from benchmarks.projects import build_usual

# The release stage alone, on a built project's items repeated under new ids.
RELEASE = """
import sys
from pathlib import Path
import polars as pl
from pipeline.project import open_project
from pipeline.tables.receipts import scan_table
from pipeline.plan import BUILD
from pipeline.runner import read_receipts
from pipeline.stages.release import release

project, times = open_project(Path(sys.argv[1])), int(sys.argv[2])
funnel = [receipt.count for receipt in read_receipts(project, before=BUILD[-1])]

def repeat(rows, *columns):
    return pl.concat([rows, *(rows.with_columns(pl.col(columns) + f" {turn}") for turn in range(1, times))]).collect()

items = repeat(scan_table(project, "consolidate"), "id", "source_id", "item_id", "digest", "question")
verdicts = repeat(pl.concat(scan_table(project, line.stage, "verdicts") for line in funnel), "source_id", "item_id")
release(items, scan_table(project, "consolidate", "review").collect(), verdicts, funnel, project)
"""


def run(bench: Bench) -> None:
    name, usual, build = build_usual(bench)
    large = Path(shutil.copytree(usual, bench.make_folder() / "large"))

    once = time_command(sys.executable, "-c", RELEASE, usual, 1, rounds=3)
    bench.record(f"release and report as a process, {name}", once, "whole build", build)
    bench.record(
        "the same, ten times the items", time_command(sys.executable, "-c", RELEASE, large, 10, rounds=2), name, once
    )
    bench.record("diff of the two", time_command(COMMAND, "diff", usual, large, rounds=2))

    if chromium := os.environ.get("CHROMIUM") or shutil.which("chromium"):
        opened, searched = _time_page(chromium, usual)
        bench.record(f"open the report, {name}", opened)
        bench.record(f"first search, {name}", searched)
        larger = _time_page(chromium, large)
        bench.record("open the report, ten times the items", larger[0], name, opened)
        bench.record("first search, ten times the items", larger[1], name, searched)


def _time_page(chromium: str, project: Path) -> tuple[Timing, Timing]:
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=chromium) as browser:
        page = browser.new_page()
        opened = time_call(lambda: page.goto((project / "build/report.html").as_uri()), rounds=3)
        return opened, time_call(lambda: page.fill("input", "پاکستان"))
