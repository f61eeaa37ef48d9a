from collections import Counter

from tests.projects import ANNOTATORS, make_sum, make_sums


def find_picked(trial):
    return {copy for copy, fate in trial.fates.items() if fate == "awaiting_votes"}


def test_the_cap_keeps_each_sources_share_and_spares_keyed_items(trial):
    sources = {"big": make_sums(60, keyed=False), "small": make_sums(20, 100, keyed=False), "keyed": make_sums(30, 200)}
    trial.write("[annotation]\ncap = 20", **sources).build()

    assert Counter(copy.split(":")[0] for copy in find_picked(trial)) == {"big": 15, "small": 5}
    assert Counter(trial.fates.values()) == {"awaiting_votes": 20, "over_cap": 60, "released": 30}


def test_earlier_picks_stay_and_only_assigned_ones_outlast_a_lower_cap(trial):
    old, new = make_sums(30, keyed=False), make_sums(30, 100, keyed=False)
    trial.write("[annotation]\ncap = 10", old=old).build()
    first = find_picked(trial)

    trial.write("[annotation]\ncap = 14", new=new, old=old).build()
    assert first < find_picked(trial)

    trial.write(ANNOTATORS + "cap = 5", new=new, old=old).build()
    assigned = find_picked(trial)
    assert len(assigned) == 5

    trial.write(ANNOTATORS + "cap = 1", new=new, old=old).build()
    assert find_picked(trial) == assigned


def test_a_tiny_stem_with_a_catch_all_is_not_worth_votes(trial):
    options = ["دو", "تین", "چار", "ان میں سے کوئی نہیں"]
    rows = [
        make_sum(0, keyed=False, question="جفت عدد", options=options),
        make_sum(1, keyed=False, question="سب سے چھوٹا مفرد عدد کون سا ہے؟", options=options),
        make_sum(2, keyed=False, question="طاق ہندسہ"),
    ]
    trial.write(s=rows).build()

    assert list(trial.fates.values()) == ["low_information", "awaiting_votes", "awaiting_votes"]
