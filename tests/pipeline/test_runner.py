import json
import shutil
import subprocess

import polars as pl
import pytest

from pipeline import runner
from pipeline.plan import BUILD
from pipeline.project import Request, open_project
from pipeline.tables.accounting import LostRowsError, check_rows
from pipeline.tables.result import Result, make_verdicts
from pipeline.util.files import replacing_folder, restore_folder
from schemas.errors import UserError
from schemas.ledger import Reason
from tests.helpers import make_items
from tests.projects import VOTES, Trial, make_sum, make_sums

BALLOTS = {"scan:50": ("B", "B"), "scan:51": ("A", "B")}


@pytest.fixture
def built(trial):
    trial.write(VOTES, bank=[*make_sums(12), make_sum(0, id="again")], scan=make_sums(4, 50, keyed=False))
    assert trial.vote(BALLOTS).build() == [stage.name for stage in BUILD]
    return trial


def test_a_rebuild_with_no_change_does_no_work(built):
    assert built.build() == []
    assert runner.find_outdated(built.project) is None


def test_a_refresh_collects_again_and_leaves_the_build_current(built):
    assert runner.build(open_project(built.folder, Request(refresh=True))) == ["collect"]
    assert runner.find_outdated(built.project) is None


def test_a_change_to_the_projects_own_profile_is_noticed(built):
    settings, profile = built.folder / "project.toml", built.folder / "mine.toml"
    settings.write_text(settings.read_text().replace('"urdu"', '"mine.toml"'))
    for dev_items, text in ((0, "dev_items = 0"), (5, "")):
        profile.write_text(f'include = ["urdu.toml"]\n{text}')
        (built.folder / "state/released.parquet").unlink()
        assert "labels" in built.build()
        assert list(built.splits.values()).count("dev") == dev_items


def test_new_votes_redo_nothing_before_consensus(built):
    votes = built.folder / "votes.jsonl"
    votes.write_text(votes.read_text().replace('"A"', '"B"'))

    assert runner.find_outdated(built.project).name == "consensus"
    assert built.build() == ["consensus", "consolidate", "release"]
    assert built.fates["scan:51"] == "released"


def test_the_release_is_the_same_without_build_without_state_or_elsewhere(built, tmp_path):
    checksum = built.checksum
    for folder in ("build", "state"):
        shutil.rmtree(built.folder / folder)
        built.build()
        assert built.checksum == checksum
    moved = Trial(shutil.copytree(built.folder, tmp_path / "a [1]*", ignore=shutil.ignore_patterns("build")))
    moved.build()
    assert moved.checksum == checksum


@pytest.mark.parametrize(
    ("damaged", "redone"),
    [
        ("stages/structure/items.parquet", "structure"),
        ("stages/assign/receipt.json", "assign"),
        ("release/README.md", "release"),
        ("ledger.parquet", "release"),
    ],
)
def test_a_damaged_output_is_made_again(built, damaged, redone):
    checksum = built.checksum
    (built.folder / "build" / damaged).write_text("junk")

    assert built.build() == [redone]
    assert built.checksum == checksum


def test_after_a_failure_only_that_stage_and_later_ones_work(trial):
    trial.write(VOTES, scan=make_sums(2, 50, keyed=False)).vote(BALLOTS)
    (trial.folder / "votes.jsonl").write_text("\n{broken")
    with pytest.raises(UserError, match=r"votes\.jsonl, line 2"):
        trial.build()

    assert trial.vote(BALLOTS).build() == ["consensus", "consolidate", "release"]


def test_the_funnel_adds_up(built):
    counts = [receipt.count for receipt in runner.read_receipts(built.project)]
    removed = sum(count.merged + sum(count.held.values()) + sum(count.dropped.values()) for count in counts)

    assert counts[-1].kept == len(built.items) == 13
    assert counts[-1].kept + removed == len(built.ledger) == 17


def test_a_second_build_is_refused_while_one_runs(built):
    with runner.lock_project(built.project), pytest.raises(UserError, match="Another build"):
        built.build()


def test_state_from_a_later_version_is_refused(built):
    (built.folder / "state/format.json").write_text(json.dumps({"format": 99}))
    with pytest.raises(UserError, match="upgrade imtihan"):
        built.build()


def test_a_stage_may_neither_lose_nor_double_a_row():
    items = make_items({}, {})
    with pytest.raises(LostRowsError, match="lost 1 rows, such as s:1"):
        check_rows("x", items, Result(items.head(1)))
    with pytest.raises(LostRowsError, match="listed twice"):
        check_rows("x", items, Result(items, make_verdicts(items.head(1), Reason.REJECTED)))
    with pytest.raises(LostRowsError, match="listed twice"):
        check_rows("x", None, Result(pl.concat([items, items])))


def test_a_folder_survives_a_failed_or_interrupted_replacement(tmp_path):
    folder = tmp_path / "release"
    with replacing_folder(folder) as draft:
        (draft / "good").touch()
    with pytest.raises(OSError, match="full"), replacing_folder(folder):
        raise OSError("full")
    folder.rename(tmp_path / ".release.old")
    restore_folder(folder)

    assert [path.name for path in tmp_path.rglob("*")] == ["release", "good"]


def test_a_build_removes_what_a_killed_one_left_half_written(built):
    drafts = [built.folder / "build/.0a1b.draft", built.folder / "build/stages/.labels.draft/items.parquet"]
    for draft in drafts:
        draft.parent.mkdir(exist_ok=True)
        draft.touch()

    assert built.build() == []
    assert not list(built.folder.rglob(".*.draft"))


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
def test_git_takes_nothing_from_state_or_build(built):
    subprocess.run(["git", "init", "-q"], cwd=built.folder, check=True)
    added = subprocess.check_output(["git", "add", "-A", "--dry-run"], cwd=built.folder, text=True)

    assert "project.toml" in added
    assert "state/" not in added and "build/" not in added


def test_an_edit_to_any_code_outdates_every_stage(built, tmp_path, monkeypatch):
    rule = tmp_path / "code/pipeline/annotation/edits.py"
    rule.parent.mkdir(parents=True)
    rule.write_text("old")
    monkeypatch.setattr(runner, "CODE", tmp_path / "code")
    monkeypatch.setattr(runner, "_digest_code", runner._digest_code.__wrapped__)
    built.build()
    rule.write_text("newer")

    assert built.build() == [stage.name for stage in BUILD]
