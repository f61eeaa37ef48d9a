"""A million rows in one build, beside a tenth of them. It takes several minutes."""

from benchmarks.harness import COMMAND, Bench, time_command
from benchmarks.projects import grow_project


def run(bench: Bench) -> None:
    """Time the first build of each size."""
    if (small := grow_project(bench, 100_000)) and (large := grow_project(bench, 1_000_000)):
        tenth, whole = (time_command(COMMAND, "build", folder, "--direct") for folder in (small, large))
        bench.record("build --direct, 100,000 rows", tenth)
        bench.record("build --direct, 1,000,000 rows", whole, "100,000 such rows", tenth)
