"""The votes and decisions of format 1 begin the history."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

from pipeline.annotation.store.connection import open_store
from pipeline.annotation.store.decisions import mark_undone, read_decisions
from pipeline.annotation.voting import cast_vote
from pipeline.project import open_project
from schemas.vote import CastVote
from tests.pipeline.annotation.team import query

KEPT = Path(__file__).parents[2] / "kept" / "format-1"
DECIDED = "SELECT decision, made_at FROM rulings UNION SELECT decision, made_at FROM pairs"
VOTED = "SELECT ticket, annotator, choice, revision FROM votes JOIN assignments USING (copy) WHERE NOT from_file"


def test_old_votes_outrank_older_ones_and_old_decisions_can_be_undone(tmp_path):
    folder = shutil.copytree(KEPT, tmp_path / "project")
    with closing(sqlite3.connect(folder / "state/annotation.sqlite")) as old:
        decided, (ticket, person, choice, revision) = set(old.execute(DECIDED)), old.execute(VOTED).fetchone()
    project = open_project(folder)

    with open_store(project, write=True) as store:
        receipt = cast_vote(store, project, person, CastVote(ticket=ticket, revision=revision - 1, choice="unsure"))
        history = read_decisions(store)
        for one in history:
            mark_undone(store, one.record.decision)

    assert (receipt.outcome, receipt.vote.choice) == ("merged", choice)
    assert {(one.record.decision, one.record.made_at) for one in history if one.in_force} == decided != set()
    assert query(folder, DECIDED) == []
