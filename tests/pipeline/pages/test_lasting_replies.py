"""A page is paid for once, whatever happens to its file."""

import shutil

import pymupdf
import pytest

from pipeline.migrations.page_images import note_page_images
from tests.helpers import ROOT
from tests.projects import Trial


def save_again(path, name=None):
    with pymupdf.open(path) as document:
        document.set_metadata({"title": "Another title"})
        body = document.tobytes(garbage=4, deflate=True)
    path.unlink()
    path.with_name(name or path.name).write_bytes(body)


def test_replies_outlast_a_file_that_is_saved_again_and_renamed(papers, reader, claude):
    path = papers.add("a.pdf", 1, 2)
    papers.read()
    before = [item["question"] for item in papers.questions]

    save_again(path, "b.pdf")
    shutil.rmtree(papers.folder / "build")
    papers.read()

    assert [item["question"] for item in papers.questions] == before and len(reader.calls) == 4


def test_only_a_new_page_is_paid_for(papers, reader, claude):
    papers.add("a.pdf", 2, 3)
    papers.read()
    reader.calls.clear()

    papers.add("a.pdf", 1, 2, 3)
    papers.read()

    assert reader.calls == [("classify", 1), ("extract", 1)] and len(papers.questions) == 3


@pytest.mark.parametrize("built_first", [True, False], ids=["after_a_build", "from_the_old_images"])
def test_a_format_1_paper_keeps_its_replies_id_and_votes(tmp_path, built_first):
    kept = Trial(shutil.copytree(ROOT / "tests/kept/format-1", tmp_path / "kept"))
    kept.build()
    before = kept.items
    if not built_first:
        shutil.rmtree(kept.folder / "state/replies/images")
        note_page_images(kept.folder / "state")

    save_again(kept.folder / "papers/biology.pdf")
    kept.build()

    assert kept.items.keys() == before.keys()
    assert kept.items["papers:3e2886093fc4-p1-q1"]["provenance"]["key_basis"] == "consensus"
