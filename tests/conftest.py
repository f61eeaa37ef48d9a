import os
import shutil
from dataclasses import dataclass

import pytest
from hypothesis import HealthCheck, settings

from pipeline.cli import main

settings.register_profile(
    "quick", derandomize=True, max_examples=60, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")


@pytest.fixture(autouse=True)
def no_credentials(monkeypatch):
    """A developer's own keys must never turn a test into a paid call or an upload."""
    for name in ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_BASE_URL", "IMTIHAN_API_KEY", "HF_TOKEN"):
        monkeypatch.delenv(name, raising=False)


@dataclass
class Ran:
    code: int
    out: str
    err: str


@pytest.fixture
def imtihan(capsys):
    """Run the command in this process. It must succeed, unless `fails=True`."""

    def run(*arguments, fails=False):
        capsys.readouterr()
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        ran = Ran(stop.value.code or 0, *capsys.readouterr())
        assert bool(ran.code) == fails, ran.err
        return ran

    return run


@pytest.fixture(scope="session")
def browser():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=os.environ.get("CHROMIUM") or shutil.which("chromium"))
        yield chromium
        chromium.close()


@pytest.fixture
def trial(tmp_path):
    from tests.projects import Trial

    return Trial(tmp_path / "trial")
