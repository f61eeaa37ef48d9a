import random

import polars as pl
import pytest

from pipeline.audit.keys import audit_keys, find_tail, measure_skew
from tests.helpers import KAZAKH, make_items

WORDS = ["бір", "екі", "бес", "жүз"]


def skew_of(pairs):
    return measure_skew(pl.DataFrame(pairs, {"size": pl.Int32, "answer": pl.Int32}, orient="row"))


def try_shortcuts(*rows):
    keys = audit_keys(make_items(*({"options": options, "answer": answer} for options, answer in rows)), KAZAKH)
    return keys, {shortcut.name: shortcut for shortcut in keys.shortcuts}


@pytest.mark.parametrize(("statistic", "degrees"), [(3.841, 1), (5.991, 2), (7.815, 3), (9.488, 4), (16.919, 9)])
def test_the_tail_agrees_with_the_tables(statistic, degrees):
    assert find_tail(statistic, degrees) == pytest.approx(0.05, abs=1e-4)


def test_the_interval_is_wilson_s():
    _, shortcuts = try_shortcuts(*[(WORDS, 0)] * 81, *((WORDS, 1 + n % 3) for n in range(182)))

    assert shortcuts["commonest_letter"].interval == pytest.approx((0.2553, 0.3662), abs=1e-4)


def test_one_option_count_gives_pearson_s_statistic():
    skew = skew_of([(4, place) for place, count in enumerate((35, 25, 20, 20)) for _ in range(count)])

    assert skew.p_value == pytest.approx(find_tail(6, 3))


def test_a_rare_fifth_option_is_no_skew():
    skew = skew_of([(4, n % 4) for n in range(400)] + [(5, n % 5) for n in range(50)] + [(8, 7)])

    assert skew.p_value > 0.9
    assert (skew.counts["E"], skew.expected["E"]) == (10, pytest.approx(10.125))


def test_random_keys_are_called_skewed_as_rarely_as_the_test_promises():
    dice = random.Random(0)
    tails = [skew_of([(size, dice.randrange(size)) for size in (2, 4, 5) * 60]).p_value for _ in range(600)]

    assert 0.07 < sum(tail < 0.1 for tail in tails) / len(tails) < 0.13


def test_a_few_keys_prove_nothing():
    keys, shortcuts = try_shortcuts(*[(WORDS, 0)] * 6)

    assert keys.skew.p_value is None
    assert not shortcuts["commonest_letter"].beats_chance


def test_ties_earn_what_a_guess_among_them_would():
    _, shortcuts = try_shortcuts((WORDS, 0), (["алты", "жеті", "он", "үш"], 1), (["сегіз", *WORDS], 1))

    longest = shortcuts["longest_option"]
    assert (longest.accuracy, longest.chance) == pytest.approx(((1 / 4 + 1 / 2 + 0) / 3, (1 / 4 + 1 / 4 + 1 / 5) / 3))
    assert longest.rows.to_list() == ["s:1"]


def test_none_of_these_that_is_seldom_right_explains_the_skew():
    offering = [([*WORDS[:3], "Ешқайсысы"], n % 3 if n else 3) for n in range(300)]
    keys, shortcuts = try_shortcuts(*offering, *((WORDS, n % 4) for n in range(100)), (WORDS, None))

    none, never = keys.catch_alls["none_of_these"], shortcuts["never_none_of_these"]
    assert (len(none.offered), none.right.to_list()) == (300, ["s:0"])
    assert (never.tried, never.accuracy, never.beats_chance) == (300, pytest.approx(299 / 900), True)
    assert (keys.skew.skewed, keys.plain_skew.skewed) == (True, False)
    assert "always_all_of_these" not in shortcuts
