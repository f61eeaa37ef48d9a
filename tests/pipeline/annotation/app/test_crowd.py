"""Fifty people vote during a build, and the server is killed."""

import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import httpx
import pytest

from tests.helpers import COMMAND, find_free_port, write_jsonl
from tests.pipeline.annotation.team import make_sum, query, rebuild, run_server, write_project

pytestmark = pytest.mark.system

PEOPLE, ITEMS = [f"p{number}" for number in range(50)], 250
VOTES = "SELECT annotator, ticket, choice FROM votes JOIN assignments USING (copy)"


def test_no_confirmed_vote_is_lost_or_doubled(tmp_path):
    exam = [make_sum(number) for number in range(ITEMS + 100)]
    rebuild(write_project(tmp_path, {"exam": exam[:ITEMS]}, f"annotators = {PEOPLE}\nbatch_size = 10"))
    work = query(tmp_path, "SELECT ticket, first, second FROM assignments")
    wanted = {(row[seat], row["ticket"], "A") for row in work for seat in ("first", "second")}
    # So that the next builds write assignments, too.
    write_jsonl(tmp_path / "exam.jsonl", exam)
    port, confirmed, deadline = find_free_port(), [], time.monotonic() + 180

    def vote(person):
        """As the page does: each vote is sent until it is confirmed."""
        for cast in (cast for cast in wanted if cast[0] == person):
            while time.monotonic() < deadline:
                with suppress(httpx.TransportError):
                    reply = client.post(links[person] + "vote", json={"ticket": cast[1], "revision": 1, "choice": "A"})
                    assert reply.status_code == 200, reply.text
                    confirmed.append(cast)
                    break
                time.sleep(0.3)

    def read_votes():
        return [tuple(row.values()) for row in query(tmp_path, VOTES)]

    with httpx.Client(trust_env=False, timeout=60) as client, ThreadPoolExecutor(len(PEOPLE)) as crowd:
        with run_server(tmp_path, port) as (server, links):
            build = subprocess.Popen([COMMAND, "build", tmp_path, "--direct"], stderr=subprocess.PIPE, text=True)
            assert build.stderr.readline().startswith("collect")
            voters = [crowd.submit(vote, person) for person in PEOPLE]
            assert build.poll() is None
            while len(confirmed) < len(wanted) // 4 and time.monotonic() < deadline:
                time.sleep(0.01)
            server.kill()
        before_restart = set(confirmed)
        assert len(before_restart) < len(wanted)
        assert before_restart <= set(read_votes())
        with run_server(tmp_path, port):
            for voter in voters:
                voter.result()
        log = build.communicate()[1]

    assert build.returncode == 0, log
    assert sorted(read_votes()) == sorted(confirmed) == sorted(wanted)
    assert len({row["annotator"] for row in query(tmp_path, VOTES)}) == len(PEOPLE)
    assert len(rebuild(tmp_path)) == ITEMS
