"""What evaluation costs beside the model: writing the tasks, and a whole run of lm-eval's dummy model."""

import sys
from importlib.util import find_spec

import polars as pl

from benchmarks.harness import COMMAND, Bench, time_call, time_command
from benchmarks.projects import build_usual
from pipeline.project import open_project
from pipeline.release.tasks import name_benchmark, write_tasks
from pipeline.tables.receipts import scan_table


def run(bench: Bench) -> None:
    name, folder, build = build_usual(bench)
    project = open_project(folder)
    items = scan_table(project, "release", "released").collect()
    larger = pl.concat([items] * 10)
    once = time_call(lambda: write_tasks(items, project, bench.make_folder()), rounds=3)
    tenfold = time_call(lambda: write_tasks(larger, project, bench.make_folder()), rounds=3)
    bench.record(f"write the tasks, {name}", once, "whole build", build)
    bench.record("the same, ten times the items", tenfold, name, once)

    if find_spec("lm_eval"):
        tasks = ("--include_path", project.release / "tasks", "--tasks", name_benchmark(project, "english"))
        stock = time_command(sys.executable, "-m", "lm_eval", "--model", "dummy", *tasks, "--num_fewshot", 5)
        ours = (COMMAND, "eval", project.folder, "--model", "dummy", "--backend", "dummy", "--shots", 5)
        first = time_command(*ours)
        bench.record(f"eval, 5 shots, dummy model, {name}", first, "stock lm_eval", stock)
        bench.record("the same, with every reply stored", time_command(*ours), "first run", first)
