import numpy as np
import polars as pl
from hypothesis import given
from hypothesis import strategies as st

from normalization.matching.lexicon import load_lexicon
from pipeline.duplicates import find_overlaps, group_exact, group_fuzzy, list_candidate_pairs, list_merges
from pipeline.duplicates.pair_facts import StemChange
from pipeline.duplicates.trigrams import Trigrams
from schemas.tables import PAIR_DECISIONS, REVIEW
from tests.helpers import KAZAKH, ROOT, make_items

TITLES = ("Метель", "Выстрел", "Гробовщик", "Дубровский", "Русалка", "Цыганы", "Полтава", "Арион", "Анчар", "Узник")


def ask(question, number, answer="Пушкин"):
    return {"question": question, "options": [answer, *(f"{number}{n}" for n in range(3))], "answer": 0}


TEMPLATE = [ask(f"Перу писателя принадлежит сочинение «{title}»", n) for n, title in enumerate(TITLES)]
REWORDED = ask("Повесть «Гробовщик» вышла из-под пера писателя", 50)


def review(rows, decisions=None, **settings):
    return group_fuzzy(group_exact(make_items(*rows), KAZAKH), KAZAKH, decisions, **settings)[1]


def test_a_rewording_is_offered_and_the_rest_of_its_template_is_not():
    assert review([*TEMPLATE, REWORDED]).select("a", "b").rows() == [("s:2", "s:10")]


def test_a_rewording_needs_the_same_answer():
    assert review([*TEMPLATE, REWORDED | {"answer": 1}]).is_empty()
    assert review([ask("Год основания лицея в селе", 1, "1811"), ask("Лицей в селе: основание", 2, "1181")]).is_empty()


def test_a_decided_rewording_is_not_offered_again():
    decided = pl.DataFrame([("s:10", "s:2", False)], PAIR_DECISIONS, orient="row")

    assert review([*TEMPLATE, REWORDED], decided).is_empty()
    assert review([*TEMPLATE, REWORDED], rewordings=False).is_empty()


def test_the_wide_list_has_more_pairs_and_the_likeliest_first():
    pairs = list_candidate_pairs(make_items(*TEMPLATE, REWORDED), KAZAKH)

    assert pairs.schema == REVIEW
    assert pairs.height > 1
    assert pairs.row(0)[:2] == ("s:2", "s:10")
    assert list_candidate_pairs(make_items(), KAZAKH).is_empty()


def test_a_merge_says_which_rule_made_it():
    rows = [ask("Какой орган вырабатывает желчь?", 1), ask("Какой орган человека вырабатывает желчь?", 2)]
    grouped, _ = group_fuzzy(group_exact(make_items(*rows), KAZAKH), KAZAKH)

    rule = "one stem has added words; the answers are the same; at least 1 of 4 options are shared"
    assert list_merges(grouped).rows() == [("s:1", "s:0", rule)]


def test_the_manual_has_each_row_of_the_table():
    manual = (ROOT / "docs/reference/duplicates.md").read_text()

    assert [change for change in StemChange if change.value not in manual] == []


def test_overlaps_are_found_across_two_tables_and_never_within_one():
    organ = ask("Какой орган вырабатывает желчь?", 70, "печень")
    variant = organ | {"question": "Укажите орган, который вырабатывает желчь", "answer": None}
    ours = make_items(TEMPLATE[0], TEMPLATE[0], organ, variant, variant, REWORDED)

    found = find_overlaps(ours, make_items(*TEMPLATE[1:], organ, organ), KAZAKH)

    assert found.select("id", "other", "certain").rows() == [
        ("s:2", "s:9", True),
        ("s:3", "s:9", True),
        ("s:4", "s:9", True),
        ("s:5", "s:1", False),
    ]
    assert find_overlaps(ours, make_items(), KAZAKH).is_empty()
    assert find_overlaps(make_items(), ours, KAZAKH).is_empty()


def test_an_overlap_is_found_in_a_benchmark_with_ten_options():
    organ = ask("Какой орган вырабатывает желчь?", 70, "печень")
    longer = organ | {"options": [*"123456789", "печень"], "answer": 9}

    assert find_overlaps(make_items(organ), make_items(longer), KAZAKH)["certain"].to_list() == [True]


@given(st.lists(st.text(max_size=20), min_size=2, max_size=5))
def test_overlap_is_a_symmetric_share(stems):
    trigrams = Trigrams(pl.Series(stems), load_lexicon(KAZAKH.matching))
    a, b = (rows.ravel() for rows in np.indices((len(stems), len(stems))))

    overlap = trigrams.measure_overlap(a, b)

    assert np.allclose(overlap, trigrams.measure_overlap(b, a))
    assert ((overlap >= 0) & (overlap <= 1 + 1e-9)).all()
    assert set(overlap[a == b].round(6)) <= {0, 1}
