"""The commands that only report work on a folder that cannot be written, also one of format 1."""

import ctypes
import os
import shutil
import subprocess
import sys

import pytest

from pipeline.util.files import digest_path
from tests.helpers import ROOT
from tests.projects import Trial

SCRIPT = """
import os, sys
from pipeline.cli import main
folder, out = sys.argv[1:]
assert not os.access(folder + "/state", os.W_OK)
for *command, more in (["status", []], ["explain", ["bank:1"]], ["agreement", []], ["votes", "export", [out]]):
    try:
        main([*command, folder, *more])
    except SystemExit as stop:
        assert not stop.code, command
"""


def obey_permissions():
    """Root may write anywhere, unless its program starts without the capability CAP_DAC_OVERRIDE."""
    drop_capability, override_permissions = 24, 1
    if os.getuid() == 0:
        ctypes.CDLL(None).prctl(drop_capability, override_permissions)


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux permissions")
@pytest.mark.parametrize("state_format", [1, 2])
def test_reports_need_no_right_to_write(state_format, tmp_path):
    folder = shutil.copytree(ROOT / "tests/kept/format-1", tmp_path / "project")
    Trial(folder).build()
    if state_format == 1:
        shutil.rmtree(folder / "state")
        shutil.copytree(ROOT / "tests/kept/format-1/state", folder / "state")
    for path in (folder, *folder.rglob("*")):
        path.chmod(0o555 if path.is_dir() else 0o444)
    before = digest_path(folder)

    command = [sys.executable, "-c", SCRIPT, folder, tmp_path / "export"]
    run = subprocess.run(command, capture_output=True, text=True, cwd=ROOT, preexec_fn=obey_permissions)

    assert run.returncode == 0, run.stderr
    assert "the key is" in run.stdout and "kappa" in run.stdout
    assert len((tmp_path / "export/votes.jsonl").read_text().splitlines()) > 5
    assert digest_path(folder) == before
