"""A build after new votes redoes only what they touch, and must give the same bytes as a fresh build."""

import random

import pytest

from pipeline.annotation import decided_rows
from pipeline.annotation.consensus import decide_items
from pipeline.tables import batches
from pipeline.util.files import digest_path
from tests.projects import VOTES, Trial, make_sum, make_sums, reverse

OUTPUTS = ("release", "ledger.parquet", "review.parquet", "doubts.parquet", "report.html")
CAST = "INSERT OR REPLACE INTO votes (copy, annotator, choice, flagged) VALUES (?, ?, ?, 0)"
MAKE_PHYSICS = {"choice": "B", "edits": {"subdomain": "physics"}}
BALLOTS = ("", "B", "BB", "BB", "CC", "BC", ("B", {"choice": "B", "flagged": True}), (MAKE_PHYSICS, "B"))


def digest_outputs(trial):
    return {name: digest_path(trial.folder / "build" / name) for name in OUTPUTS}


def check_against_a_fresh_build(trial):
    reused = digest_outputs(trial)
    trial.delete_build()
    trial.build()
    assert digest_outputs(trial) == reused


@pytest.fixture
def decided(monkeypatch):
    """The first copy of each item that the rule has been asked about."""
    asked = []

    def spy(evidence, *more):
        asked.extend(item.copies[0].lasting_id for item in evidence.items)
        return decide_items(evidence, *more)

    monkeypatch.setattr(decided_rows, "decide_items", spy)
    return asked


@pytest.mark.parametrize("way", ["file", "app"])
def test_only_the_items_with_new_votes_are_decided_again(tmp_path, decided, way):
    ballots = {"quiz:0": "BB", "quiz:1": "B", "quiz:2": (MAKE_PHYSICS, "B"), "quiz:3": "BC"}
    trial = Trial(tmp_path).write(VOTES, quiz=make_sums(4, keyed=False)).vote(ballots)
    trial.build()
    decided.clear()

    if way == "file":
        trial.vote(ballots | {"quiz:1": "BB"})
    else:
        trial.query(CAST, "quiz:1", "bilal", "B")

    assert trial.build() == ["consensus", "consolidate", "release"]
    assert decided == ["quiz:1"]
    subdomains = {name: item["subdomain"] for name, item in trial.items.items()}
    assert subdomains == {"quiz:0": "mathematics", "quiz:1": "mathematics", "quiz:2": "physics"}
    check_against_a_fresh_build(trial)


def test_changing_votes_on_copies_that_have_moved_or_gone_gives_a_fresh_build_s_result(tmp_path, monkeypatch):
    dice, rows = random.Random(0), make_sums(30, keyed=False)
    names = [*(f"quiz:{number}" for number in range(30)), *(f"bank:{number}" for number in range(12))]
    ballots = {name: dice.choice(BALLOTS) for name in names}
    bank = [reverse(row) for row in rows[:8]] + make_sums(4, start=8)
    trial = Trial(tmp_path).write(VOTES, quiz=rows, bank=bank).vote(ballots)
    trial.build()
    # Four rows leave their votes to their twins, and six change their meaning.
    changed = [row | {"question": row["question"].replace("کیا ہے", "کیا نہیں ہے")} for row in rows[24:]]
    trial.write(VOTES, quiz=[*rows[4:24], *changed], bank=[*bank, make_sum(99)]).build()
    trial.rule("quiz:20", "C")
    trial.build()

    monkeypatch.setattr(decided_rows, "ITEMS_IN_A_BATCH", 7)
    monkeypatch.setattr(batches, "ROWS_IN_A_BATCH", 7)
    for _ in range(2):
        before = trial.fates
        ballots |= {name: dice.choice(BALLOTS) for name in ("quiz:0", "quiz:1", "quiz:25", *dice.sample(names, 12))}
        trial.vote(ballots).build()
        assert trial.fates != before

    monkeypatch.undo()
    check_against_a_fresh_build(trial)


def test_damaged_decisions_are_not_reused(tmp_path):
    trial = Trial(tmp_path).write(VOTES, quiz=make_sums(2, keyed=False)).vote({"quiz:0": "BB", "quiz:1": "B"})
    trial.build()
    (tmp_path / "build/stages/consensus/decisions.parquet").write_bytes(b"PAR1")

    trial.vote({"quiz:0": "BB", "quiz:1": "BB"}).build()

    assert set(trial.items) == {"quiz:0", "quiz:1"}
