"""A build that is killed or runs out of room harms nothing, and the next one ends as if it had not happened."""

import resource
import shutil
import signal
import subprocess
import sys

import pytest

from pipeline.plan import BUILD
from pipeline.util.files import restore_folder
from tests.helpers import COMMAND
from tests.projects import VOTES, Trial, make_sums

pytestmark = pytest.mark.system

# Every write ends in a rename. Each run dies just before the first rename that no earlier run died at.
DIE_AT_THE_NEXT_WRITE = """
import os, signal, sys
from pathlib import Path
from pipeline.cli import main

log = Path(sys.argv.pop())
def die(event, arguments):
    if event == "os.rename" and sys.argv[2] in (target := str(arguments[1])) and ".draft/" not in target:
        if target not in log.read_text().splitlines():
            log.write_text(log.read_text() + target + "\\n")
            os.kill(os.getpid(), signal.SIGKILL)
sys.addaudithook(die)
main()
"""


@pytest.fixture
def changed(trial, tmp_path):
    """A built project whose sources have since grown, and the undisturbed outcome of building it again."""
    ballots = {f"scan:{n}": ("B", "B") for n in range(100, 104)}
    trial.write(VOTES, bank=make_sums(6), scan=make_sums(3, 100, keyed=False)).vote(dict(list(ballots.items())[:2]))
    trial.build()
    trial.write(VOTES, bank=make_sums(60), scan=make_sums(9, 100, keyed=False)).vote(ballots)
    undisturbed = Trial(shutil.copytree(trial.folder, tmp_path / "undisturbed"))
    undisturbed.build()
    return trial, undisturbed


def assert_same(trial, undisturbed):
    assert trial.checksum == undisturbed.checksum
    assert trial.ledger == undisturbed.ledger
    for query in ("SELECT copy, batch, first, second, digest, options FROM assignments", "SELECT * FROM votes"):
        assert trial.query(query) == undisturbed.query(query)


def test_killed_in_every_stage(changed, tmp_path):
    trial, undisturbed = changed
    whole, log = {trial.checksum, undisturbed.checksum}, tmp_path / "deaths"
    log.touch()
    command = [sys.executable, "-c", DIE_AT_THE_NEXT_WRITE, "build", trial.folder, "--direct", log]

    while code := subprocess.run(command, capture_output=True).returncode:
        assert code == -signal.SIGKILL
        restore_folder(trial.project.release)
        assert trial.checksum in whole

    assert len(log.read_text().splitlines()) > len(BUILD)
    assert_same(trial, undisturbed)


@pytest.mark.parametrize("room", [0, 2_000, 8_000, 40_000])
def test_out_of_room(changed, room):
    trial, undisturbed = changed
    before = trial.checksum

    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

    command = [COMMAND, "build", trial.folder, "--direct"]
    done = subprocess.run(command, capture_output=True, text=True, preexec_fn=limit_files)

    assert done.returncode == 1
    assert done.stderr.splitlines()[-1].startswith("Error: ")
    assert "Traceback" not in done.stderr
    assert trial.checksum == before
    trial.build()
    assert_same(trial, undisturbed)


def test_two_builds_at_once(changed):
    trial, undisturbed = changed
    command = [COMMAND, "build", trial.folder, "--direct"]
    builds = [subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) for _ in range(2)]

    errors = [build.communicate()[1] for build in builds]

    assert all(not build.returncode or "Another build" in error for build, error in zip(builds, errors, strict=True))
    assert_same(trial, undisturbed)
