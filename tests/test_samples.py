"""The shipped sample projects build, and their planted faults end as their READMEs say."""

import shutil

import polars as pl
import pytest

from tests.helpers import ROOT

FAULTS = {
    "sample": {
        "malformed_row": 1,
        "unknown_label": 3,
        "excluded_subject": 1,
        "repeated_option": 1,
        "empty_option": 1,
        "key_not_an_option": 1,
        "answer_conflict": 2,
        "disagreed": 2,
        "unsure": 1,
        "flagged": 1,
        "needs_figure": 1,
        "needs_ocr": 1,
    },
    "kazakh-sample": {"unknown_label": 1, "exact_duplicate": 3},
}


@pytest.mark.parametrize(("name", "released"), [("sample", 220), ("kazakh-sample", 115)])
def test_a_sample_builds_as_described(name, released, tmp_path, imtihan):
    folder = shutil.copytree(ROOT / "data" / name, tmp_path / name, ignore=shutil.ignore_patterns("build", "state"))
    imtihan("build", folder, "--direct")
    ledger = pl.read_parquet(folder / "build/ledger.parquet")
    reasons = dict(ledger["reason"].value_counts().rows())

    assert {reason: reasons.get(reason) for reason in FAULTS[name]} == FAULTS[name]
    assert (ledger["outcome"] == "released").sum() >= released
    assert set(ledger.filter(outcome="released")["source"]) == set(ledger["source"]) - {"papers"}
