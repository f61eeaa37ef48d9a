import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipeline.sources.rows import ROWS, Rejected, finish_rows, tabulate
from pipeline.util import limits
from schemas.candidate import Candidate
from schemas.errors import UserError
from schemas.source import Source
from tests.helpers import KAZAKH

OPTIONS = ("бір", "екі", "үш", "төрт")


def ask(question="Қанша?", options=OPTIONS, **fields):
    return Candidate(question=question, options=options, **fields)


def run(*found, **settings):
    return tabulate(found, Source(name="s", adapter="x", **settings), KAZAKH)


ANSWER_TEXTS = {
    "exact": ("екі", OPTIONS, [1]),
    "spaces_and_case": (" ЕКІ\n", OPTIONS, [1]),
    "decomposed": ("и\N{COMBINING BREVE}", ("и", "й"), [1]),
    "bidi_mark": ("\N{RIGHT-TO-LEFT MARK}دو", ("ایک", "دو"), [1]),
    "latin_lookalike": ("т\N{LATIN SMALL LETTER O}қсан", ("сексен", "тоқсан"), [1]),
    "case_tells_them_apart": ("CO ", ("Co", "CO"), [1]),
    "case_cannot_tell": ("co", ("Co", "CO"), [-1]),
    "power_is_no_digit": ("22", ("2²", "4"), [-1]),
    "sign_counts": ("-4", ("4", "5"), [-1]),
    "absent_is_never_the_first": ("бес", OPTIONS, [-1]),
    "blank_is_no_key": (" ", ("a", "", "b"), []),
}


@pytest.mark.parametrize(("text", "options", "marked"), ANSWER_TEXTS.values(), ids=ANSWER_TEXTS)
def test_answer_text_names_one_option_or_none(text, options, marked):
    row = run(ask(options=options, answer_text=text)).row(0, named=True)

    assert row["marked"] == marked
    assert row["answer"] == (marked[0] if marked and marked[0] >= 0 else None)


MARKS = {
    "one": (ask(marked=(2,)), [2], 2),
    "twice_the_same": (ask(marked=(2, 2)), [2], 2),
    "several": (ask(marked=(3, 0)), [0, 3], None),
    "past_the_end": (ask(marked=(4,)), [-1], None),
    "on_an_absent_option": (ask(options=(*OPTIONS, " "), marked=(4,)), [-1], None),
    "text_agrees": (ask(marked=(1,), answer_text="екі"), [1], 1),
    "text_disagrees": (ask(marked=(0,), answer_text="екі"), [0, 1], None),
}


@pytest.mark.parametrize(("candidate", "marked", "answer"), MARKS.values(), ids=MARKS)
def test_marks_are_reported(candidate, marked, answer):
    assert run(candidate).select("marked", "answer").row(0) == (marked, answer)


def test_first_is_the_key_only_where_the_source_gives_none():
    rows = run(ask(), ask(marked=(2,)), ask(answer_text="бес"), answer="first")

    assert rows["answer"].to_list() == [0, 2, None]


@pytest.mark.parametrize("option", ["екі (дұрыс)", "two [Correct]", "#two", "two ←"])
def test_a_word_or_a_rare_sign_speaks_against_the_first_option(option):
    rows = run(ask(options=("a", option, "c", "d")), ask("1?"), ask("2?"), answer="first")

    assert rows["answer"].to_list() == [None, 0, 0]


@pytest.mark.parametrize("options", ["B) w|C) x|D) y|E) z", "B. w|A. x|C. y|D. z", "w|x|y|z Answer: C"])
def test_a_later_label_or_a_key_in_the_text_speaks_against_the_first_option(options):
    rows = run(ask(options=options.split("|")), ask(options=("A) w", "B) x", "C) y", "D) z")), answer="first")

    assert rows["answer"].to_list() == [None, 0]


def test_a_word_after_one_option_of_each_row_is_its_key():
    rows = run(*(ask(options=("a", "b (correct)", "c", last)) for last in "def"))

    assert rows.select("options", "answer").row(0) == (["a", "b", "c", "d"], 1)


EMPTY_LAST_OPTIONS = {
    "unused_fifth_column": (("a", "b", "c", "d", " "), ["a", "b", "c", "d"]),
    "true_or_false": (("a", "b", "", ""), ["a", "b"]),
    "three_as_written": (("a", "b", "c"), ["a", "b", "c"]),
    "one_is_lost": (("a", "b", "c", ""), ["a", "b", "c", ""]),
    "first_and_last_are_lost": (("", "b", "c", "", ""), ["", "b", "c", ""]),
    "all_are_lost": (("", "", "", ""), ["", "", "", ""]),
}


@pytest.mark.parametrize(("written", "read"), EMPTY_LAST_OPTIONS.values(), ids=EMPTY_LAST_OPTIONS)
def test_an_empty_last_option_stays_only_in_a_faulty_row(written, read):
    rows = run(ask(options=written, marked=(0,)), ask("1?"), ask("2?"))

    assert (rows["options"].to_list()[0], rows["answer"][0]) == (read, 0)


def test_empty_last_options_do_not_change_the_digest():
    assert run(ask(options=("a", "", "c", "", " ")), ask(options=("a", "", "c")))["digest"].n_unique() == 1


def test_the_digest_never_changes():
    assert run(ask("q", ("a", "b")))["digest"][0] == "c5d0f567ef97619a"


def test_order_and_passage_change_the_digest():
    rows = run(ask(), ask(options=OPTIONS[::-1]), ask(passage="Мәтін."))

    assert rows["digest"].n_unique() == 3
    assert rows["question"][2] == "Мәтін.\n\nҚанша?"


def test_inserting_lines_moves_no_id():
    rows = [ask("a"), ask("a"), ask("b", source_id="7"), ask("c", source_id="7")]
    before = run(*rows)["id"].to_list()
    after = run(ask("new"), *rows[:3], ask("other", source_id="7"), rows[3])["id"].to_list()

    assert before[2] == "s:7"
    assert [after[place] for place in (1, 2, 3, 5)] == before


def test_a_suffix_leaves_real_ids_alone():
    twins = [ask("a", source_id="7"), ask("b", source_id="7")]
    suffixed = run(*twins)["source_id"][1]
    ids = run(*twins, ask("c", source_id=suffixed))["source_id"]

    assert ids[2] == suffixed
    assert ids.n_unique() == 3


@given(st.lists(st.tuples(st.sampled_from([None, "", "1", "1~2", "2"]), st.sampled_from("ab"), st.booleans())))
def test_every_row_gets_its_own_id(rows):
    frame = run(*(Rejected("x", "bad", source_id=id_) if bad else ask(text, source_id=id_) for id_, text, bad in rows))

    assert frame.schema == ROWS
    assert frame["id"].drop_nulls().n_unique() == frame.height == len(rows)


OVERSIZED = {
    "question": ask("?" * 1_000_000),
    "passage": ask(passage="." * limits.MAX_QUESTION_CHARS),
    "option": ask(options=("a", "b" * (limits.MAX_OPTION_CHARS + 1))),
    "option_count": ask(options=tuple(map(str, range(limits.MAX_OPTIONS + 1)))),
    "subject": ask(subject="s" * 1_000_000),
    "id": ask(source_id="1" * 1_000_000),
}


@pytest.mark.parametrize("candidate", OVERSIZED.values(), ids=OVERSIZED)
def test_an_oversized_row_goes_to_the_ledger(candidate):
    rows = run(candidate.model_copy(update={"location": "a.csv, line 2"}), ask())

    assert rows["reason"].to_list() == ["too_large", None]
    assert rows["detail"][0].startswith("a.csv, line 2: ")
    assert len(str(rows.row(0))) < 10_000


def test_the_source_speaks_for_all_its_rows():
    rows = run(ask(subject="x", language="ru"), subject="Биология", level="9", language="kk", verify=True)

    assert rows.select("subject", "level", "language", "verify").row(0) == ("Биология", "9", "kk", True)
    with pytest.raises(UserError, match='no language "uz"'):
        run(ask(), language="uz")


def test_language_names_become_codes():
    rows = run(*(ask(language=name) for name in ("Kazakh", "rus", "ru-RU", "en", None)))

    assert rows["language"].to_list() == ["kk", "ru", "ru", "en", None]


def test_finishing_fills_missing_columns_and_can_be_repeated():
    source = Source(name="s", adapter="x")
    frame = pl.DataFrame({"question": ["q", None], "location": "line 1", "detail": [None, "bad"], "split": "dev"})
    rows = finish_rows(frame, source, KAZAKH)

    assert rows.columns == [*ROWS, "split"]
    assert rows.select("question", "options", "detail").rows() == [("q", [], None), ("", [], "line 1: bad")]
    assert finish_rows(rows, source, KAZAKH).equals(rows)
