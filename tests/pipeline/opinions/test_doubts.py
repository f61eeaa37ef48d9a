import json
import random

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipeline.opinions.answers_file import read_answers_file
from pipeline.opinions.doubts import weigh_opinions
from schemas.errors import UserError
from tests.helpers import write_jsonl
from tests.projects import make_sums

SAID = {"id": pl.String, "model": pl.String, "choice": pl.Int32, "confidence": pl.String, "defect": pl.String}


def weigh(said, count=200, source=lambda n: "s", subject=lambda n: "x"):
    """Every key is the first option. `said` has (item, model, choice, confidence, defect), or the first three."""
    items = pl.DataFrame(
        {"id": str(n), "options": list("abcd"), "key": 0, "source": source(n), "subject": subject(n)}
        for n in range(count)
    )
    rows = [(str(n), *rest, None, None)[:5] for n, *rest in said]
    return weigh_opinions(items, pl.DataFrame(rows, SAID, orient="row"))


def list_ids(doubts):
    return [int(id_) for id_ in doubts.ranked["id"]]


def test_certainty_against_the_key_outranks_a_defect_and_a_guess():
    special = {0: (1, "guess"), 1: (0, "likely", "dated"), 2: (1, "certain"), 3: (None, "guess", "no_right_option")}
    doubts = weigh([(n, "m", *special.get(n, (0, "certain"))) for n in range(200)])

    assert list_ids(doubts)[:3] == [2, 3, 1]
    assert doubts.ranked["reason"].to_list()[:2] == [
        '1 of 1 model chose "b", with certainty',
        "a model reports: no right option",
    ]


def test_a_reliable_model_outweighs_two_that_guess():
    draw = random.Random(0)
    said = [(n, model, draw.randrange(4)) for n in range(2, 200) for model in ("weak", "feeble")]
    said += [(n, "good", 0) for n in range(2, 200)]
    said += [(0, "good", 0), (0, "weak", 1), (0, "feeble", 1), (1, "good", 1), (1, "weak", 0), (1, "feeble", 0)]

    assert list_ids(weigh(said))[0] == 1


def test_one_model_that_guesses_puts_no_key_in_real_doubt():
    draw = random.Random(0)

    assert weigh([(n, "m", draw.randrange(4)) for n in range(200)]).ranked["score"].max() < 0.2


def test_a_source_whose_keys_often_fail_is_itself_evidence():
    failing = {*range(30), 150}
    said = [(n, model, int(n in failing)) for n in range(200) for model in "abc"]
    doubts = weigh(said, source=lambda n: "bad" if n < 100 else "good")

    assert list_ids(doubts)[-1] == 150
    bad, good = doubts.sources.rows(named=True)
    assert bad["source"] == "bad" and 0.25 < bad["wrong_keys"] < 0.35 and good["wrong_keys"] < 0.03


def test_in_a_hard_subject_disagreement_means_less():
    draw = random.Random(0)
    said = [(n, model, draw.randrange(4) if n < 100 else 0) for n in range(1, 199) for model in "abcde"]
    said += [(n, model, int(model != "a")) for n in (0, 199) for model in "abcde"]
    ids = list_ids(weigh(said, subject=lambda n: "hard" if n < 100 else "easy"))

    assert ids.index(199) < ids.index(0)


OPINION = st.tuples(
    st.none() | st.integers(0, 3), st.sampled_from([None, "certain", "guess"]), st.sampled_from([None, None, "dated"])
)


@given(st.dictionaries(st.tuples(st.integers(0, 9), st.sampled_from("ab")), OPINION), st.randoms())
def test_only_items_that_were_spoken_against_are_doubted_whatever_the_order(opinions, draw):
    said = [(*who, *what) for who, what in opinions.items()]
    ranked = weigh(said, 10).ranked
    draw.shuffle(said)

    assert weigh(said, 10).ranked.equals(ranked)
    assert set(ranked["id"]) <= {str(n) for n, _, choice, _, defect in said if choice or defect}
    assert ranked["score"].is_between(0, 1).all() and ranked["reason"].str.len_chars().gt(0).all()


def test_an_answers_file_is_read_as_people_save_it(tmp_path):
    line = '{"ID": 7, "Model": "m", "Answer": 1.50, "Confidence": "Certain", "Defect": "Several right", "more": 1}'
    (tmp_path / "a.jsonl").write_bytes(f"\r\n{line}\r\n\r\n".encode("utf-16"))

    assert read_answers_file(tmp_path / "a.jsonl").rows() == [("7", "m", "1.50", "certain", "several_right", 2)]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("{", "line 1 is not JSON"),
        ('{"id": 1, "answer": "a"}', 'line 1: "model" is missing'),
        ('{"id": 1, "model": "m", "answer": null}', "neither an answer nor a defect"),
        ('{"id": 1, "model": "m", "answer": "a", "confidence": "high"}', "line 1: confidence"),
        ("", "has no opinions"),
    ],
)
def test_a_bad_answers_file_names_its_line_and_cause(tmp_path, line, cause):
    (tmp_path / "a.jsonl").write_text(line)
    with pytest.raises(UserError, match=cause):
        read_answers_file(tmp_path / "a.jsonl")


def test_an_audit_ranks_another_benchmarks_doubts(imtihan, tmp_path):
    rows = make_sums(30)
    answers = [{"id": row["id"], "model": "m", "answer": row["options"][1], "confidence": "certain"} for row in rows]
    answers[4]["defect"], answers[9]["answer"], answers[5]["answer"] = "dated", rows[9]["options"][0], "B"
    write_jsonl(tmp_path / "items.jsonl", rows)
    write_jsonl(tmp_path / "answers.jsonl", [*answers, answers[0] | {"id": "lost"}])

    ran = imtihan(
        "audit", tmp_path / "items.jsonl", "--language", "ur", "--answers", tmp_path / "answers.jsonl", "--json"
    )

    assert json.loads(ran.out)["findings"]["doubted_keys"]["rows"] == ["9", "4"]
    assert "(line 31): the benchmark has no such id" in ran.err and "(line 6): the answer is not" in ran.err
