"""Nothing that is stored for an annotator's screen gives a key away."""

import json

import polars as pl

from pipeline.annotation.showing import hide_revealing_origins
from tests.helpers import make_items
from tests.projects import ANNOTATORS, make_sum, make_sums

POINTING = {"options": ["چار", "پانچ", "چھ", "A اور B دونوں"]}


def write_first_bank(trial, settings, **sources):
    trial.write(ANNOTATORS + settings, **sources)
    file = trial.folder / "project.toml"
    file.write_text(file.read_text().replace('path = "bank.jsonl"', 'path = "bank.jsonl"\nanswer = "first"'))
    return trial


def test_no_page_or_link_that_bears_any_key_is_kept():
    pages = [{"page": 1, "answer": 0}, {"page": 1}, {"page": 2, "page_shows_key": True}, {"page": 3}]
    links = [{"url": "https://a.example", "answer": 0}, {"url": "https://a.example"}, {"url": "https://b.example"}]
    items = make_items(*({"answer": None, "marked": [], "document": "x.pdf"} | row for row in pages + links))

    shown = hide_revealing_origins(items).select(pl.coalesce("url", pl.col("page").cast(pl.String))).to_series()

    assert shown.to_list() == [None, None, None, "3", None, None, "https://b.example"]


def test_a_link_is_withdrawn_when_its_page_gains_a_key(trial):
    row = make_sum(0, keyed=False, url="https://example.org/quiz")
    trial.write(ANNOTATORS, s=[row]).build()
    assert trial.query("SELECT url FROM assignments") == [(row["url"],)]

    trial.write(ANNOTATORS, s=[row, make_sum(1, url=row["url"])]).build()
    assert trial.query("SELECT url FROM assignments") == [(None,)]


def test_a_first_key_that_cannot_be_shuffled_goes_to_the_coordinator(trial):
    bank = [make_sum(0, keyed=False), make_sum(1, keyed=False, **POINTING)]
    write_first_bank(trial, "", verify=["bank"], bank=bank).build()

    assert trial.fates == {"bank:0": "awaiting_votes", "bank:1": "key_shows"}
    assert trial.query("SELECT copy FROM assignments") == [("bank:0",)]
    trial.settle("bank:1", "چار")
    trial.build()
    assert trial.items["bank:1"]["answer"] == "چار"


def test_so_does_one_from_a_bank_whose_stated_keys_are_all_first(trial):
    bank = [*make_sums(10, answer="A"), make_sum(10, answer="A", **POINTING)]
    trial.write(ANNOTATORS, verify=["bank"], bank=bank).build()

    assert {row: fate for row, fate in trial.fates.items() if fate != "awaiting_votes"} == {"bank:10": "key_shows"}


def test_such_an_item_leaves_the_app_if_it_was_assigned_before(trial):
    trial.write(ANNOTATORS, verify=["bank"], bank=[make_sum(1, answer="A", **POINTING)]).build()
    assert trial.query("SELECT count(question) FROM assignments") == [(1,)]

    write_first_bank(trial, "", verify=["bank"], bank=[make_sum(1, keyed=False, **POINTING)]).build()
    assert trial.query("SELECT count(question) FROM assignments") == [(0,)]
    assert trial.fates == {"bank:1": "key_shows"}


def test_such_an_item_is_no_check_item(trial):
    bank = [make_sum(0, keyed=False), make_sum(1, keyed=False, **POINTING)]
    write_first_bank(trial, "check_items = 2\n", bank=bank, scan=make_sums(2, 5, keyed=False)).build()

    assert trial.query("SELECT copy FROM checks") == [("bank:0",)]


def test_a_key_line_that_a_reader_no_longer_leaves_in_goes_from_the_screen(trial):
    row = make_sum(0, keyed=False)
    trial.write(ANNOTATORS, s=[row | {"options": [*row["options"][:3], "102\nجواب: ب"]}]).build()
    [(ticket,)] = trial.query("SELECT ticket FROM assignments")

    trial.write(ANNOTATORS, s=[row | {"id": 9}]).build()

    [(options, same_ticket)] = trial.query("SELECT options, ticket FROM assignments")
    assert (json.loads(options), same_ticket) == (row["options"], ticket)
