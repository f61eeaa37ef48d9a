"""A million rows in one build. It takes several minutes, most of them to grow the corpus."""

from benchmarks.harness import COMMAND, Bench, time_command
from benchmarks.projects import grow_project


def run(bench: Bench) -> None:
    if project := grow_project(bench, 1_000_000):
        bench.record("build --direct, 1,000,000 rows", time_command(COMMAND, "build", project, "--direct"))
