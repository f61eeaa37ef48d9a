"""A build after 50 new votes, as a share of a whole build. The votes come through the app's store or the votes file."""

import random
import shutil
from collections.abc import Callable
from pathlib import Path

from benchmarks.harness import COMMAND, ROOT, Bench, Timing, time_command
from benchmarks.projects import copy_project
from pipeline.annotation.store.connection import open_store
from pipeline.annotation.store.transfer import put_imported_vote
from pipeline.project import open_project
from pipeline.util.files import digest_path
from schemas.vote import Vote

NEW_VOTES, ROUNDS = 50, 3
OUTPUTS = ("release", "ledger.parquet", "review.parquet", "doubts.parquet", "report.html")


def add_to_store(folder: Path, lines: list[bytes]) -> None:
    """Put the votes where the annotation app keeps its own."""
    with open_store(open_project(folder), write=True) as store:
        for line in lines:
            put_imported_vote(store, Vote.model_validate_json(line))


def add_to_file(folder: Path, lines: list[bytes]) -> None:
    """Append the votes to the project's votes file."""
    with (folder / "votes.jsonl").open("ab") as file:
        file.writelines(lines)


WAYS: dict[str, Callable[[Path, list[bytes]], None]] = {"the app's store": add_to_store, "the votes file": add_to_file}


def run(bench: Bench) -> None:
    """Each round builds without 50 votes that are drawn at random, and then with them."""
    real = bench.find("urdummlu")
    name, project = ("real corpus", real) if real else ("sample", ROOT / "data/sample")
    lines = (project / "votes.jsonl").read_bytes().splitlines(keepends=True)
    wholes: list[Timing] = []
    rebuilds: dict[str, list[Timing]] = {way: [] for way in WAYS}
    for seed in range(ROUNDS):
        new = random.Random(seed).sample(lines, min(NEW_VOTES, len(lines)))
        built = copy_project(bench, project)
        (built / "votes.jsonl").write_bytes(b"".join(line for line in lines if line not in new))
        wholes.append(_build(built))
        for way, add_votes in WAYS.items():
            folder = shutil.copytree(built, bench.make_folder() / "project")
            add_votes(folder, new)
            rebuilds[way].append(_build(folder))
            if seed == 0:
                _check_against_a_fresh_build(folder, before=built)
    for way, timings in rebuilds.items():
        what = f"build after {len(new)} votes in {way}, {name}"
        bench.record(what, min(timings), "whole build", min(wholes))
        ours, whole = (min(timing.in_cpu_time for timing in own) for own in (timings, wholes))
        bench.record(f"{what}, in CPU time", ours, "whole build", whole)


def _build(folder: Path) -> Timing:
    return time_command(COMMAND, "build", folder, "--direct")


def _digest_outputs(folder: Path) -> list[str | None]:
    return [digest_path(folder / "build" / name) for name in OUTPUTS]


def _check_against_a_fresh_build(folder: Path, before: Path) -> None:
    reused = _digest_outputs(folder)
    if reused == _digest_outputs(before):
        raise RuntimeError("The new votes changed nothing.")
    shutil.rmtree(folder / "build")
    _build(folder)
    if _digest_outputs(folder) != reused:
        raise RuntimeError("The build after new votes differs from a fresh build.")
