import re

import pytest

from schemas.errors import UserError
from tests.projects import Trial, make_sum, make_sums

CITY = make_sum(90, question="پاکستان کا دارالحکومت کون سا ہے؟", options=["کراچی", "لاہور", "اسلام آباد", "ملتان"])
ROWS = [*make_sums(8), CITY, make_sum(91, keyed=False), make_sum(92, options=["1", "1", "2", "3"])]


def correct(trial, *entries):
    text = "".join(f'[[corrections]]\nid = "{id_}"\nreason = "A reader wrote in."\n{fix}\n' for id_, fix in entries)
    (trial.folder / "corrections.toml").write_text(text, encoding="utf-8")
    return trial.build()


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    trial = Trial(tmp_path_factory.mktemp("corrected")).write(a=ROWS, b=[CITY])
    trial.build()
    return trial


def test_fixes_are_applied_and_taken_back_without_touching_anything_else(built):
    correct(built)
    before, checksum = built.items, built.checksum
    typed = "اسلام آباد".replace(" ", "  ")

    worked = correct(
        built,
        ("a:90", f'key = "{typed}"\nsubdomain = "Pak Studies"\nlevel = "9th class"'),
        ("a:0", 'question = "40 اور 60  کا مجموعہ بتائیں۔"\noptions = { "99" = "98" }'),
        ("a:1", 'options = { "107" = "170" }'),
        ("a:2", "withdraw = true"),
        ("a:3", 'options = { "fixed at the source since" = "120" }'),
        ("a:91", "withdraw = true"),
    )

    after = built.items
    city, reworded = after["a:90"], after["a:0"]
    assert worked == ["release"]
    assert (city["answer"], city["options"]) == ("اسلام آباد", before["a:90"]["options"])
    assert (city["domain"], city["subdomain"], city["level"]) == ("Social Sciences", "pakistan studies", "SSC-I")
    assert reworded["question"] == "40 اور 60 کا مجموعہ بتائیں۔"
    assert set(reworded["options"].values()) == {"98", "100", "101", "102", None}
    assert {id_ for id_, item in after.items() if item["provenance"]["key_basis"] == "corrected"} == {"a:90", "a:1"}
    assert (built.fates["a:2"], built.ledger["a:2"]["detail"]) == ("withdrawn", "A reader wrote in.")
    assert built.fates["a:91"] == "awaiting_votes"
    assert {id_ for id_ in before if before[id_] != after.get(id_)} == {"a:90", "a:0", "a:1", "a:2"}
    assert "A reader" not in (built.project.release / "README.md").read_text()
    correct(built)
    assert built.checksum == checksum


FAULTS = {
    "unknown_id": ("a:999", "withdraw = true", "no item has this id"),
    "dropped_item": ("a:92", "withdraw = true", "no longer released (repeated_option)"),
    "merged_copy": ("b:90", "withdraw = true", "now part of a:90"),
    "key_as_a_letter": ("a:0", 'key = "B"', '"B" is not the text of an option'),
    "unknown_option": ("a:0", 'options = { "7" = "8" }', '"7" is not the text of an option'),
    "repeated_option": ("a:0", 'options = { "99" = "100" }', "Two options are the same"),
    "blank_question": ("a:0", 'question = " "', "The question is empty"),
    "unknown_subdomain": ("a:0", 'subdomain = "astrology"', "is not a subdomain"),
    "unknown_level": ("a:0", 'level = "PhD"', "is not a level"),
    "nothing_to_do": ("a:0", "", "needs a question"),
    "withdrawn_and_fixed": ("a:0", 'withdraw = true\nkey = "99"', "both withdrawn and fixed"),
    "misspelt_name": ("a:0", "withdrawn = true", 'did you mean "withdraw"'),
    "becomes_a_duplicate": (
        "a:0",
        f'question = "{ROWS[1]["question"]}"\noptions = {{ 99 = "106", 100 = "107", 101 = "108", 102 = "109" }}',
        "would repeat a:1",
    ),
}


@pytest.mark.parametrize(("id_", "fix", "message"), FAULTS.values(), ids=FAULTS.keys())
def test_a_correction_that_cannot_be_applied_stops_the_build(built, id_, fix, message):
    checksum = built.checksum

    with pytest.raises(UserError, match=re.escape(message)):
        correct(built, (id_, fix))
    assert built.checksum == checksum


def test_an_initial_is_not_taken_for_an_options_label(built):
    correct(built, ("a:0", 'options = { "99" = "A. Khan", "101" = "B. Khan" }'))

    assert {"A. Khan", "B. Khan"} < set(built.items["a:0"]["options"].values())


def test_a_correction_follows_its_item_through_renumbering_and_a_hold(tmp_path):
    trial = Trial(tmp_path).write(a=make_sums(2))
    correct(trial, ("a:0", 'key = "101"'))
    renumbered = [make_sum(0, id=70), make_sum(1)]

    trial.write(verify=["a"], a=renumbered).build()
    assert trial.fates["a:70"] == "awaiting_votes"

    trial.write(a=renumbered).build()
    assert trial.items["a:0"]["answer"] == "101"
