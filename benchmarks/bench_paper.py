"""`imtihan paper`, beside the build that it describes, and at ten times the size."""

from benchmarks.harness import COMMAND, Bench, time_command
from benchmarks.projects import build_usual, grow_project

LARGE = 280_000


def run(bench: Bench) -> None:
    """Time the whole command, which draws its figures too."""
    name, usual, build = build_usual(bench)
    paper = time_command(COMMAND, "paper", usual, rounds=2)
    bench.record(f"paper, {name}", paper, "whole build", build)
    if large := grow_project(bench, LARGE):
        time_command(COMMAND, "build", large, "--direct")
        bench.record("paper, ten times the rows", time_command(COMMAND, "paper", large), name, paper)
