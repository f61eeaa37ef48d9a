import shutil

import pytest

from tests.projects import Trial, make_sum, make_sums

# It must reach the model, the task files and the page as it stands.
SUBJECT = "R&D: {{ 7*7 }} <b>#1</b>"
SETTINGS = f'[labels.subdomains]\n"{SUBJECT}" = "Other"\n'


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    """Mathematics has 5 dev and 9 test items, physics 1 and 2, and the odd subject only 1 in test."""
    odd = make_sum(60, subject=SUBJECT)
    odd["question"] += " {{ x }}"
    odd["options"].append("7")
    rows = [*make_sums(14, level="SSC-I"), *make_sums(3, start=30, subject="Physics"), odd]
    trial = Trial(tmp_path_factory.mktemp("built") / "trial").write(SETTINGS, bank=rows)
    trial.build()
    return trial


@pytest.fixture
def project(built, tmp_path):
    return Trial(shutil.copytree(built.folder, tmp_path / "a copy [1]"))
