import json

import pytest

from tests.helpers import read_jsonl, write_jsonl
from tests.projects import VOTES, make_sums


def test_the_tally_and_coefficients_match_a_worked_example(trial, imtihan):
    # The textbook table for Cohen's kappa: 20 and 15 agreements, 5 and 10 disagreements.
    pairs = [("A", "A")] * 20 + [("A", "B")] * 5 + [("B", "A")] * 10 + [("B", "B")] * 15
    pairs += [("A",), (), ("unsure", "A"), ("unsure", {"choice": "A", "flagged": True}), ("Z", "A")]
    trial.write(VOTES, s=make_sums(55, keyed=False)).vote({f"s:{n}": pair for n, pair in enumerate(pairs)})
    votes = read_jsonl(trial.folder / "votes.jsonl")
    strays = [votes[0] | {"batch": "other"}, votes[0] | {"annotator": "stranger"}]
    write_jsonl(trial.folder / "votes.jsonl", [votes[0] | {"choice": "D"}, *votes, *strays])

    report = json.loads(imtihan("agreement", trial.folder, "--json").out)

    assert report["tally"] == {"single": 1, "flagged": 1, "unsure": 1, "invalid": 1, "disagreed": 15, "agreed": 35}
    assert (report["observed"], report["cohen_kappa"], report["unmatched_votes"]) == (0.7, 0.4, 2)
    assert report["krippendorff_alpha"] == pytest.approx(1 - 99 * 15 / (55 * 45), abs=1e-4)
    assert report["cohen_kappa_with_abstentions"] < 0.4
    assert [(row["name"], row["cohen_kappa"]) for row in report["by_annotator"]] == [("amna", 0.4), ("bilal", 0.4)]
    assert "0.400" in imtihan("agreement", trial.folder).out


def test_no_votes_give_no_coefficient(trial, imtihan):
    report = json.loads(imtihan("agreement", trial.write(s=make_sums(1)).folder, "--json").out)

    assert report["cohen_kappa"] is None
    assert not any(report["tally"].values())
