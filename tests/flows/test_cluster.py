"""A real scheduler and two workers, all on loopback."""

import os
import subprocess
import sys
import threading
import time
from pathlib import Path

import psutil
import pytest

from flows import cluster
from flows.cluster import use_cluster
from schemas.errors import UserError
from tests.helpers import find_free_port
from tests.papers import Papers, Reader
from tests.standins.claude import KEY, Claude

DASK = [sys.executable, "-m", "dask"]
LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


def make_project(folder, **ocr):
    papers = Papers(folder).configure(source='answer = "first"', **ocr)
    papers.add("a.pdf", *range(1, 9))
    papers.add("b.pdf", *range(9, 13), 0)
    return papers


def build(papers):
    with use_cluster(papers.project):
        papers.build()


def test_without_the_setting_or_without_work_no_cluster_is_touched(tmp_path):
    papers = make_project(tmp_path)
    with use_cluster(papers.project):
        papers.read()

    with use_cluster(make_project(tmp_path, cluster=f"tcp://127.0.0.1:{find_free_port()}").project):
        assert "render" not in papers.read()


@pytest.mark.system
def test_an_absent_scheduler_is_one_sentence(tmp_path, monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.2)

    with pytest.raises(UserError, match="No Dask scheduler"):
        build(make_project(tmp_path, cluster=f"tcp://127.0.0.1:{find_free_port()}"))


@pytest.mark.system
def test_a_cluster_gives_the_same_release_even_when_a_worker_is_killed(tmp_path, monkeypatch):
    port, reader, log = find_free_port(), Reader(), tmp_path / "dask.log"
    address = f"tcp://127.0.0.1:{port}"
    with Claude(reader) as claude, log.open("wb") as output:
        for name, value in claude.env.items():
            monkeypatch.setenv(name, value)
        alone = make_project(tmp_path / "alone")
        build(alone)

        def start(*arguments):
            env = os.environ | {"DASK_TEMPORARY_DIRECTORY": str(tmp_path), "PYTHONPATH": str(Path(__file__).parents[2])}
            return psutil.Popen([*DASK, *arguments, *LOOPBACK], stdout=output, stderr=subprocess.STDOUT, env=env)

        processes = [start("scheduler", "--port", str(port))]
        try:
            processes += [start("worker", address, "--nthreads", "2", "--no-nanny") for _ in range(2)]
            # From here on, a call can succeed only if a worker makes it, with its own key.
            monkeypatch.setenv("ANTHROPIC_API_KEY", "not-the-workers-key")
            deadline = time.monotonic() + 90
            while log.read_text().count("Registered to") < 2:
                assert time.monotonic() < deadline, log.read_text()
                time.sleep(0.1)

            reader.calls.clear()
            claude.most_in_flight = 0
            shared = make_project(tmp_path / "shared", cluster=address, max_pages=7, concurrency=2)
            # A release of the first seven would fix their splits.
            with use_cluster(shared.project):
                shared.read()
            assert len({scan for _, scan in reader.calls}) == 7
            build(shared)
            assert shared.checksum == alone.checksum and len(shared.items) == 12
            assert len(reader.calls) == 24 and claude.most_in_flight <= 2

            # The first four calls fill both workers, and one of them dies with its two unanswered.
            reader.calls.clear()
            full, arrivals = threading.Barrier(4, processes[1].kill, timeout=30), iter(range(4))

            def arrive():
                if next(arrivals, None) is not None:
                    full.wait()

            reader.script = {("extract", scan): [arrive] for scan in range(1, 13)}
            maimed = make_project(tmp_path / "maimed", cluster=address, concurrency=12)
            build(maimed)
            assert processes[1].poll() is not None and maimed.checksum == alone.checksum
            assert reader.count("extract") == 12 + 2

            monkeypatch.setattr(cluster, "CONNECT_SECONDS", 2)
            reader.script = {("extract", 1): [processes[0].kill]}
            with pytest.raises(UserError, match="lost its work"):
                build(make_project(tmp_path / "headless", cluster=address))
        finally:
            for process in processes:
                if process.poll() is None:
                    process.kill()
                process.wait()
    assert KEY not in log.read_text()
