"""Page reading, evaluation and the check against a real server. Its model is tiny, so its answers are poor.

The point is the protocol, and that no poor reply is released. The test starts `transformers serve`, which needs
`pip install "transformers[serving]" torch torchvision num2words`. To use a server that already runs, such as
llama.cpp's, set TEST_MODEL to NAME@URL.
"""

import os
import shutil
import subprocess
import time

import httpx
import polars as pl
import pymupdf
import pytest

from pipeline.models.spending import read_spending
from pipeline.opinions.stored import read_opinions
from schemas.models import split_model_name
from tests.helpers import find_free_port
from tests.papers import Papers, write_lines
from tests.projects import make_sums

pytestmark = pytest.mark.model
MODEL = "HuggingFaceTB/SmolVLM-256M-Instruct"
PRINTED = "1. Какой город - столица Франции?\nA) Рим\tB) Париж\tC) Осло\tD) Берн"


@pytest.fixture(scope="module")
def server():
    """The model's name and the base URL."""
    if given := os.environ.get("TEST_MODEL"):
        yield split_model_name(given)
        return
    if not (command := shutil.which("transformers")):
        pytest.skip("transformers is not installed")
    url = f"http://127.0.0.1:{(port := find_free_port())}"
    arguments = ["serve", MODEL, "--host", "127.0.0.1", "--port", str(port), "--device", "cpu", "--dtype", "float32"]
    with subprocess.Popen([command, *arguments]) as process:
        try:
            while not is_up(url):
                assert process.poll() is None, "the server did not start"
                time.sleep(1)
            yield MODEL, f"{url}/v1"
        finally:
            process.terminate()


def is_up(url):
    try:
        return httpx.get(f"{url}/health").is_success
    except httpx.TransportError:
        return False


def draw_scan(page):
    original = pymupdf.open().new_page(width=600, height=70)
    write_lines(original, PRINTED, left=20, top=30)
    page.set_mediabox(original.rect)
    page.insert_image(page.rect, pixmap=original.get_pixmap(dpi=120))


def test_a_page_is_asked_about_and_nothing_from_it_is_released(server, tmp_path):
    papers = Papers(tmp_path).configure("kazakh", model=server[0], base_url=server[1], concurrency=1)
    with (tmp_path / "project.toml").open("a") as settings:
        settings.write("model_args = { max_tokens = 200 }\n")
    papers.add("scan.pdf", draw_scan)

    papers.build()
    spent = read_spending(papers.project)
    papers.delete_build()
    papers.build()

    assert spent and all(record.input_tokens and record.output_tokens for record in spent)
    assert read_spending(papers.project) == spent
    assert papers.ledger and not papers.items


def test_a_release_is_scored(server, trial, imtihan):
    pytest.importorskip("lm_eval")
    trial.write(bank=make_sums(10)).build()

    imtihan("eval", trial.folder, "--model", server[0], "--base-url", server[1], "--max-tokens", 20, "--concurrency", 1)

    (answers,) = map(pl.read_parquet, trial.folder.glob("state/evaluation/runs/*.parquet"))
    assert answers.height == 5 and all(answers["reply"].str.strip_chars())


def test_every_checked_item_gets_an_opinion_or_a_cause_and_keeps_its_key(server, trial, imtihan):
    trial.write(bank=make_sums(3)).build()
    items = trial.items
    model = ("--model", server[0], "--base-url", server[1], "--model-args", "max_tokens=60", "--concurrency", 1)

    said = imtihan("check", trial.folder, *model).out
    trial.build()

    failed = 3 - read_opinions(trial.project).height
    assert f"checked {3 - failed} of 3 items" in said and ("No usable reply" in said) == bool(failed)
    assert trial.items == items
