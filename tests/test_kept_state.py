"""A state/ that the first version wrote is still honoured, with no network and no key.

Its votes and decisions were made in the app. Its web page and its model replies are made up, and came from stand-ins.
"""

import json
import shutil
from pathlib import Path

import pytest

from pipeline.annotation.links import find_person, issue_links
from pipeline.annotation.store.connection import open_store
from pipeline.annotation.voting import list_batches
from pipeline.evaluation.stored_runs import read_runs
from tests.projects import Trial
from tests.sites import serve

__all__ = ["serve"]

AMNAS_LINK = "H_HcHYV3u0MhHxkU47DUf4Yyr1Ae0zhY"
RELEASED = {
    "bank:0": ("100", "test", "source"),
    # Ruled against the key of bank:8.
    "bank:1": ("107", "test", "adjudicated"),
    # These two rows have since swapped their numbers.
    "bank:2": ("114", "test", "source"),
    "bank:3": ("121", "dev", "source"),
    "bank:4": ("128", "dev", "consensus"),
    "bank:5": ("135", "test", "adjudicated"),
    "checked:9": ("163", "test", "verified"),
    "papers:3e2886093fc4-p1-q1": ("سبز", "test", "consensus"),
    "quiz:q501": ("502", "dev", "source"),
    "quiz:q602": ("603", "dev", "source"),
}


@pytest.fixture
def kept(tmp_path, serve):
    """`serve` starts no site here, so any connection fails the test."""
    return Trial(shutil.copytree(Path(__file__).parent / "kept/format-1", tmp_path / "kept"))


def test_ids_splits_votes_decisions_pages_and_replies_still_count(kept):
    seats = "SELECT copy, batch, first, second, options, ticket FROM assignments"
    before = kept.query(seats)

    kept.build()

    facts = {id_: (item["answer"], item["split"], item["provenance"]["key_basis"]) for id_, item in kept.items.items()}
    assert facts == RELEASED
    others = {copy: fate for copy, fate in kept.fates.items() if fate != "released"}
    assert others == {"bank:6": "awaiting_votes", "bank:7": "decided_duplicate", "bank:8": "exact_duplicate"}
    assert kept.query(seats) == before


def test_a_link_still_opens_its_owners_work(kept):
    assert issue_links(kept.project) == {}
    assert find_person(kept.project, AMNAS_LINK) == "amna"
    with open_store(kept.project) as store:
        assert [(batch.done, batch.size) for batch in list_batches(store, "bilal")] == [(1, 1), (3, 4)]


def test_an_evaluation_is_still_on_record_and_not_paid_for_again(kept, imtihan):
    [run] = read_runs(kept.project)
    assert (run.setup.model, run.overall.right) == ("claude-made-up", 2)

    pytest.importorskip("lm_eval")
    kept.build()
    again = imtihan("eval", kept.folder, "--model", "claude-made-up", "--json")
    assert json.loads(again.out)["overall"]["right"] == 2


def test_format_2_still_follows_its_renamed_and_renumbered_source(tmp_path, serve):
    """The same project, upgraded. Then `bank` was renamed, renumbered and given a row that the files vote on."""
    kept = Trial(shutil.copytree(Path(__file__).parent / "kept/format-2", tmp_path / "kept"))
    seats = "SELECT copy, batch, first, second, ticket FROM assignments"
    before = kept.query(seats)

    kept.build()

    facts = {id_: (item["answer"], item["split"], item["provenance"]["key_basis"]) for id_, item in kept.items.items()}
    assert facts == RELEASED | {"school:20": ("240", "dev", "consensus")}
    assert (kept.fates["school:8"], kept.fates["school:21"]) == ("decided_duplicate", "released")
    assert kept.query(seats) == before
