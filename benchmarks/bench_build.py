"""A whole build: by stage, with and without Prefect, unchanged, and at ten times the size."""

import json
import sys
from pathlib import Path

from benchmarks.harness import COMMAND, ROOT, Bench, Timing, time_command
from benchmarks.projects import copy_project, grow_project, grow_rows
from pipeline.plan import BUILD
from pipeline.project import open_project
from pipeline.tables.receipts import read_receipt

EMPTY_FLOW = """
import os
from flows.environment import prepare_environment
from flows.server import choose_port, start_server

with start_server(prepare_environment(), choose_port(), ui=False) as server:
    os.environ["PREFECT_API_URL"] = server.url + "/api"
    from prefect import flow, task
    from prefect.events.worker import EventsWorker

    @flow
    def empty():
        for number in range(16):
            task(lambda: None, name=str(number))()

    server.wait()
    empty()
    EventsWorker.drain_all()
"""


def run(bench: Bench) -> None:
    env = {"PREFECT_HOME": str(bench.make_folder())}
    # The first round creates Prefect's database.
    empty = time_command(sys.executable, "-c", EMPTY_FLOW, rounds=3, env=env)
    bare = time_command(sys.executable, "-c", "from pydantic import BaseModel", rounds=9)
    bench.record("--help", time_command(COMMAND, "--help", rounds=9), "Python importing pydantic", bare)

    for name, project in (("sample", ROOT / "data/sample"), ("real corpus", bench.find("urdummlu"))):
        if not project:
            continue
        direct, folder = _time_first_build(bench, project, "--direct", rounds=3)
        if name == "sample":
            bench.record(f"build --direct, {name}", direct)
        else:
            bench.record(f"build --direct, {name}", direct, "peer, 28,000 rows", _time_peer(bench, 28_000))
            _record_stages(bench, folder)
        through, _ = _time_first_build(bench, project, rounds=3, env=env)
        bench.record(f"build, {name}", through, "direct + empty flow", Timing(direct.seconds + empty.seconds))
        _time_commands(bench, name, folder, direct, bare)

    if small := grow_project(bench, 28_000):
        usual, _ = _time_first_build(bench, small, "--direct", rounds=2)
        large, folder = _time_first_build(bench, grow_project(bench, 280_000), "--direct", rounds=2)
        bench.record("build --direct, 280,000 rows", large, "28,000 such rows", usual)
        _time_commands(bench, "280,000 rows", folder, large, bare)


def _time_first_build(bench: Bench, project: Path, *flags: str, rounds: int, env=None) -> tuple[Timing, Path]:
    folders = [copy_project(bench, project) for _ in range(rounds)]
    return min((time_command(COMMAND, "build", folder, *flags, env=env), folder) for folder in folders)


def _time_peer(bench: Bench, size: int) -> Timing:
    peer, output = bench.find("checks/peer.py"), bench.scratch / "peer.jsonl"
    return time_command(sys.executable, peer, grow_rows(bench, size), output, rounds=3)


def _record_stages(bench: Bench, folder: Path) -> None:
    for stage in BUILD:
        bench.record(f"↳ {stage.name}", Timing(read_receipt(open_project(folder), stage.name).seconds))


def _time_commands(bench: Bench, name: str, folder: Path, first: Timing, bare: Timing) -> None:
    again = time_command(COMMAND, "build", folder, "--direct", rounds=3)
    bench.record(f"rebuild with no change, {name}", again, "first build", first)
    bench.record(
        f"status, {name}", time_command(COMMAND, "status", folder, rounds=9), "Python importing pydantic", bare
    )
    bench.record(f"agreement, {name}", time_command(COMMAND, "agreement", folder))
    with (folder / "votes.jsonl").open(encoding="utf-8") as votes:
        copy = "{source}:{source_id}".format(**json.loads(next(votes)))
    bench.record(f"explain, {name}", time_command(COMMAND, "explain", folder, copy))
