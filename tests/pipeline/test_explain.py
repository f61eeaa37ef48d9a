import pytest

from pipeline.commands.explain import format_story, trace_item
from schemas.errors import UserError
from tests.papers import Papers
from tests.projects import make_sum, make_sums

TABLE = '[[sources]]\nname = "s"\nadapter = "table"\npath = "s.jsonl"'


def tell(trial, wanted):
    return format_story(trace_item(trial.project, wanted))


def test_every_kind_of_ledger_row_has_a_story(tmp_path):
    rows = [
        *(make_sum(0), make_sum(0, id="copy"), make_sum(1, id="/home/me/1"), make_sum(2, keyed=False)),
        *(make_sum(3, subject="zzz"), make_sum(4, options=["1"]), make_sum(5, question="x" * 10**6)),
    ]
    papers = Papers(tmp_path).write(s=rows).configure(more=TABLE)
    papers.add("a.pdf", 0, 1)
    (tmp_path / "papers/broken.pdf").write_text("no PDF")
    with (tmp_path / "s.jsonl").open("a") as file:
        file.write("{broken\n")
    papers.build()

    assert {"blank_page", "needs_ocr", "unreadable_file", "malformed_row", "too_large"} < set(papers.fates.values())
    for copy, row in papers.ledger.items():
        story = tell(papers, copy)
        assert f"Row {copy}" in story and (row["reason"] or "Released in") in story
        assert tell(papers, row["item_id"]) == story


def test_an_id_is_explained_after_it_has_left_the_release(trial):
    trial.write(old=make_sums(2), new=make_sums(1)).build()
    trial.write(new=[make_sum(0), make_sum(0, id=9, answer="A")]).build()

    assert trial.items == {}
    assert "answer_conflict" in tell(trial, "old:0")
    with pytest.raises(UserError, match="was released, but no source has its row"):
        tell(trial, "old:1")


def test_a_build_in_which_every_row_is_dropped_still_has_its_ledger(trial):
    trial.write(s=[make_sum(0, options=["1", "1", "2", "3"])]).build()

    assert "repeated_option" in tell(trial, "s:0")
