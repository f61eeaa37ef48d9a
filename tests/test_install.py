"""The package works outside the checkout, however it was installed."""

import os
import shutil
import site
import subprocess
import sys
from pathlib import Path

import pytest

from tests.helpers import ROOT

pytestmark = pytest.mark.system
UV = shutil.which("uv", path=Path(sys.executable).parent) or "uv"


def run(*command, cwd=None):
    done = subprocess.run(list(map(str, command)), cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.parametrize("form", ["wheel", "git"])
def test_an_installed_copy_starts_and_builds_a_project(tmp_path, monkeypatch, form):
    package = f"git+{ROOT.as_uri()}"
    if form == "wheel":
        run(UV, "build", "--wheel", "--out-dir", tmp_path, ROOT)
        package = next(tmp_path.glob("*.whl"))
    environment = tmp_path / "venv"
    run(UV, "venv", "--python", sys.executable, environment)
    run(UV, "pip", "install", "--python", environment, "--no-deps", package)
    # Borrow the dependencies. A folder named in a .pth file brings none of its own, so the checkout stays unseen.
    (next(environment.glob("lib/*/site-packages")) / "borrowed.pth").write_text(os.linesep.join(site.getsitepackages()))
    monkeypatch.setenv("PREFECT_HOME", str(tmp_path / "prefect"))

    where = run(environment / "bin/python", "-c", "import pipeline; print(pipeline.__file__)", cwd=tmp_path)
    run(environment / "bin/imtihan", "init", "mine", cwd=tmp_path)

    assert where.startswith(str(environment))
    assert "Released 8 items" in run(environment / "bin/imtihan", "build", "mine", cwd=tmp_path)
