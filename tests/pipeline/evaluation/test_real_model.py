"""Stock lm_eval and `imtihan eval` must agree, item by item. EVAL_PROJECT names a project other than the sample."""

import json
import os
import shutil
import subprocess
import sys

import numpy as np
import polars as pl
import pytest

from pipeline import runner
from pipeline.project import open_project
from pipeline.release.tasks import name_benchmark
from tests.helpers import ROOT, read_jsonl

MODEL = "distilbert/distilgpt2"


@pytest.mark.model
@pytest.mark.parametrize("shots", [0, 1])
def test_stock_harness_gives_the_same_answers(imtihan, tmp_path, shots):
    source = os.environ.get("EVAL_PROJECT", ROOT / "data/sample")
    project = open_project(shutil.copytree(source, tmp_path / "project", ignore=shutil.ignore_patterns("evaluation")))
    runner.build(project)
    name = name_benchmark(project, "english")
    stock = [sys.executable, "-m", "lm_eval", "--model", "hf", "--model_args", f"pretrained={MODEL}", "--device", "cpu"]
    stock += ["--include_path", project.release / "tasks", "--tasks", name, "--num_fewshot", str(shots)]

    subprocess.run([*stock, "--log_samples", "--output_path", "stock"], cwd=tmp_path, check=True)
    ours = imtihan("eval", project.folder, "--model", MODEL, "--model-args", "device=cpu", "--shots", shots, "--json")

    (results,) = tmp_path.glob("stock/*/results_*.json")
    accuracy = json.loads(results.read_bytes())["results"][name]["acc,none"]
    assert json.loads(ours.out)["overall"]["accuracy"] == pytest.approx(accuracy)
    samples = {row["doc"]["id"]: row for path in results.parent.glob("samples_*.jsonl") for row in read_jsonl(path)}
    (answers,) = map(pl.read_parquet, project.folder.glob("state/evaluation/runs/*.parquet"))
    assert set(answers["id"]) == samples.keys()
    for id_, choice, confidence in answers.select("id", "choice", "confidence").rows():
        chances = np.exp([float(score) for score, _ in samples[id_]["filtered_resps"]])
        assert choice == "ABCDE"[chances.argmax()]
        assert confidence == pytest.approx(chances.max() / chances.sum(), abs=1e-4)
