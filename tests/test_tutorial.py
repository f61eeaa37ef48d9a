"""Run the tutorial's own commands. Only the install, the model and the Hub are replaced."""

import os
import re
import subprocess
from pathlib import Path

import pytest

from tests.helpers import COMMAND, ROOT
from tests.standins.hub_uploads import REPO, TOKEN, StandInHub

STAND_INS = {
    r"make install.*|source .venv.*": "",
    "--model distilbert/distilgpt2": "--model guesser --backend dummy",
    "OWNER/my-exams": REPO,
}


@pytest.mark.system
def test_the_tutorial_works_as_printed(tmp_path):
    blocks = re.findall(r"^```(\w+)\n(.*?)^```", (ROOT / "docs/tutorial.md").read_text(encoding="utf-8"), re.M | re.S)
    (tmp_path / "data").symlink_to(ROOT / "data")
    with StandInHub() as hub:
        env = os.environ | {"HF_ENDPOINT": hub.url, "HF_TOKEN": TOKEN, "HF_HUB_DISABLE_XET": "1"}
        env |= {"PATH": f"{Path(COMMAND).parent}:{env['PATH']}", "PREFECT_HOME": str(tmp_path / "prefect")}
        for kind, text in blocks:
            if kind == "toml":
                (tmp_path / text.split()[1]).write_text(text, encoding="utf-8")
            elif kind == "sh":
                for printed, replacement in STAND_INS.items():
                    text = re.sub(printed, replacement, text)
                ran = subprocess.run(["sh", "-ec", text], cwd=tmp_path, env=env, capture_output=True, text=True)
                assert ran.returncode == 0, ran.stderr
            else:
                assert text.strip() in ran.stdout + ran.stderr

        assert list(hub.tags) == ["1.0.0"]
    assert (tmp_path / "my-exams/build/paper/tables/results.tex").exists()
    assert "through the human body" in (tmp_path / "my-exams/build/report.html").read_text(encoding="utf-8")
