"""`imtihan check` against a stand-in that answers at once, at the real corpus's size and at ten times that."""

from pathlib import Path

from benchmarks.harness import COMMAND, Bench, Timing, time_command
from benchmarks.projects import build_usual, grow_project
from tests.standins.chat_completions import ChatService, complete

REPLY = complete({"answer": "A", "confidence": "likely", "defect": None})
ROWS = 28_000


def check(folder: Path) -> tuple[int, Timing, Timing]:
    """The number of calls, the time of a first run, and the time of a run that finds every reply stored."""
    with ChatService(lambda _: REPLY) as service:
        command = (COMMAND, "check", folder, "--model", "m", "--base-url", service.base_url, "--max-calls", 10**7)
        first, again = (time_command(*command, env=service.env) for _ in range(2))
    return len(service.requests), first, again


def run(bench: Bench) -> None:
    if not (small := grow_project(bench, ROWS)) or not (large := grow_project(bench, 10 * ROWS)):
        name, folder, build = build_usual(bench)
        bench.record(f"check, {name}", check(folder)[1], "whole build", build)
        return
    for folder in (small, large):
        time_command(COMMAND, "build", folder, "--direct")
    calls, first, again = check(small)
    bench.record(f"check, {calls:,} calls", first)
    bench.record("the same, with every reply stored", again, "first run", first)
    more_calls, larger, larger_again = check(large)
    bench.record(f"check, {more_calls:,} calls", larger, f"{calls:,} calls", first)
    bench.record("the same, with every reply stored", larger_again, f"{calls:,} stored", again)
