import json

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipeline.sources import table
from pipeline.sources.table import records
from pipeline.util import limits
from schemas.errors import UserError
from tests.helpers import KAZAKH, write_jsonl
from tests.reading import read_content, read_source, summarize

HEADER = "question,A,B,C,D,answer\n"
CSV = HEADER + "Қайсы?,None,NA,007,1.50,C\n"
OPTIONS = ["None", "NA", "007", "1.50"]
ROW = ("Қайсы?", OPTIONS, [2])
RECORD = {"question": "Қайсы?", "options": OPTIONS, "answer": "C"}


def dump(**fields):
    return json.dumps({"question": "Қайсы?"} | fields, ensure_ascii=False)


SAME_ROW = {
    "plain.csv": CSV,
    "semicolons.csv": CSV.replace(",", ";"),
    "tabs.tsv": CSV.replace(",", "\t"),
    "mark.csv": CSV.encode("utf-8-sig"),
    "unicode_text.txt": CSV.replace(",", "\t").encode("utf-16"),
    "crlf.csv": CSV.replace("\n", "\r\n"),
    "blank_rows.csv": "\n" + CSV.replace("\n", "\n,,,,,\n\n"),
    "title.csv": "sep=;\nBiology, class 9\n\n" + CSV.replace(",", ";"),
    "joined.csv": HEADER + CSV,
    "spaced.csv": CSV.replace(",", ", "),
    "empty_e.csv": "QUESTION,Option A,Option B,Option C,Option D,Option E,Answer Key\nҚайсы?,None,NA,007,1.50,,C",
    "shuffled_columns.csv": "Correct_Answer,option_d,option_c,option_b,option_a,Q\n(c),1.50,007,NA,None,Қайсы?",
    "numbered_columns.csv": "question,choice1,choice2,choice3,choice4,answer\nҚайсы?,None,NA,007,1.50,3",
    "russian.csv": "№;Вопрос;А;Б;В;Г;Ответ\n1;Қайсы?;None;NA;007;1.50;В",
    "lookalike.csv": "Сұрақ;А;В;С;Д;Жауап\nҚайсы?;None;NA;007;1.50;С",
    "json_cell.csv": 'question,options,answer\nҚайсы?,"[""None"",""NA"",""007"",1.50]",Option C',
    "pandas_list.csv": "question,choices,answer\nҚайсы?,\"['None', 'NA', '007', '1.50']\",007",
    "pandas_array.csv": "question,choices,answer\nҚайсы?,['None' 'NA' '007' '1.50'],C) 007",
    "lines_in_cell.csv": 'question,options,answer\nҚайсы?,"None\nNA\n007\n1.50",c.',
    "list.jsonl": dump(options=OPTIONS, answer="C").replace('"1.50"', "1.50"),
    "mapping.jsonl": dump(options={"B": "NA", "A": "None", "D": "1.50", "C": "007", "E": None}, correct_key="C"),
    "numbered.jsonl": dump(answers=dict(zip("1234", OPTIONS, strict=True)), correct=["3"]),
    "objects.jsonl": dump(answers=[{"answer": text, "isTrue": text == "007"} for text in OPTIONS]),
    "own_labels.jsonl": dump(options=[{"id": f"x{text}", "text": text} for text in OPTIONS], answer="x007"),
    "parallel.jsonl": dump(choices={"text": OPTIONS, "label": list("ABCD")}, answerKey="C"),
    "flat.jsonl": dump(**dict(zip("ABCD", OPTIONS, strict=True)), answer="C", label="B"),
    "array.json": json.dumps([RECORD], indent=1).encode("utf-16"),
    "array.jsonl": json.dumps([RECORD], indent=1),
    "wrapped.json": json.dumps({"title": "x", "data": {"questions": [RECORD]}}),
    "single.json": json.dumps(RECORD),
}


@pytest.mark.parametrize("name", SAME_ROW)
def test_the_form_of_a_file_changes_nothing(tmp_path, name):
    rows = read_content(table, tmp_path, name, SAME_ROW[name])

    assert summarize(rows) == [ROW]
    assert rows["source_id"][0] == read_content(table, tmp_path, "a.csv", CSV)["source_id"][0]


def read_keys(folder, keys, options=("w", "x", "y", "z"), **settings):
    """A key may bring its own options, as (key, options)."""
    pairs = [key if isinstance(key, tuple) else (key, options) for key in keys]
    write_jsonl(folder / "a.jsonl", [{"question": "?", "options": texts, "answer": key} for key, texts in pairs])
    return [
        row if isinstance(row, str) else row[2]
        for row in summarize(read_source(table, folder, path="a.jsonl", **settings))
    ]


BLOOD = ("B", "A", "AB", "O")
KEYS = {
    "latin": (["a", " B ", "(C)", "d)", None, ""], {}, [[0], [1], [2], [3], [], []]),
    "fifth": ([("E", tuple("vwxyz")), "E"], {}, [[4], [-1]]),
    "several": (["A, C", "BD", ["A", "B"]], {}, [[0, 2], [1, 3], [0, 1]]),
    "urdu": (["الف", "(ب)", "ج", "د۔"], {"profile": "urdu"}, [[0], [1], [2], [3]]),
    "cyrillic": (["Б", "В", "Г"], {}, [[1], [2], [3]]),
    "cyrillic_for_latin": (["В", "С", "D"], {}, [[1], [2], [3]]),
    "kazakh": (["Ә", "Б", "В"], {}, [[1], [2], [3]]),
    "latin_slip": (["B", "В", "Г"], {}, ["unclear_key", [2], [3]]),
    "chosen_letters": (["В"], {"letters": "АБВГ"}, [[2]]),
    "from_zero": ([0, 2], {}, [[0], [2]]),
    "from_one": ([4, "2.0"], {}, [[3], [1]]),
    "chosen_zero": ([2], {"first_number": 0}, [[2]]),
    "chosen_one": ([2], {"first_number": 1}, [[1]]),
    "text": (["y", "nowhere", "A) x"], {}, [[2], [-1], [0, 1]]),
    "years": ([("1947", ("1940", "1947")), ("2", ("2", "3"))], {}, [[1], [0]]),
    "number_among_texts": (
        ["Y ", ("two", ("one", "two")), ("1", ("5", "6"))],
        {"columns": {"answer_text": "answer"}},
        [[2], [1], [-1]],
    ),
    "lost_number_is_no_position": ([("two", ("one", "two")), ("1", ("5", "6"))], {}, [[1], [-1]]),
    "small_answers_with_a_slip": (
        [("2", ("2", "9")), ("1", ("5", "1")), ("1", ("7", "8")), ("40", ("4", "40"))],
        {},
        [[0], [1], [-1], [1]],
    ),
    "blood_group_among_letters": (["C", ("A", BLOOD)], {}, [[2], [0]]),
    "blood_group_among_texts": ([("two", ("one", "two")), ("A", BLOOD), ("AB", BLOOD)], {}, [[1], [1], [2]]),
    "blood_group_among_both": (["C", ("two", ("one", "two")), ("A", BLOOD)], {}, [[2], [1], "unclear_key"]),
    "article_among_capitals": (["C", ("a", ("the", "a"))], {}, [[2], "unclear_key"]),
    "vitamins_with_a_slip": ([("A", BLOOD), ("B", BLOOD), "C"], {}, ["unclear_key", "unclear_key", [2]]),
    "spaces_hide_no_text": ([("two", ("one", "two")), ("A", ("B ", "A "))], {}, [[1], [1]]),
    "positions_among_texts": (
        [*["y"] * 3, "1", "3", ("2", ("2", "9"))],
        {},
        [*[[2]] * 3, [-1], [-1], "unclear_key"],
    ),
    "a_position_that_is_an_option": (["1", "4", ("2", ("2", "9"))], {}, [[0], [3], [1]]),
    "numbered_options_are_no_amounts": ([("2", ("1. w", "2. x"))], {}, [[1]]),
    "labels_from_two_columns": (
        [("B", ("A) w", "C) y", "B) x", "D) z")), ("B", ("A) w", "B) x")), ("B", ("A. Khan", "M. Iqbal"))],
        {},
        [[2], [1], [1]],
    ),
    "gap_in_a_mapping": ([("D", {"A": "w", "B": "x", "D": "z"})], {}, [[3]]),
}


@pytest.mark.parametrize(("keys", "settings", "marked"), KEYS.values(), ids=KEYS)
def test_keys_are_read_by_their_column(tmp_path, keys, settings, marked):
    assert read_keys(tmp_path, keys, **settings) == marked


AMBIGUOUS = {
    "base": ([1, 2, 3], "first_number"),
    "both_bases": ([0, 4], "first_number"),
    "text_or_number": ([("2", ("2", "3", "1", "0"))], "answer_text"),
    "text_with_a_slip": ([("3", tuple("3456")), ("2", tuple("1726")), ("4", tuple("4756")), "1"], "answer_text"),
    "always_an_option": ([(key, tuple("4321")) for key in "1234" * 5], "answer_text"),
    "text_through_floats": ([("4.0", tuple("4756")), ("2.0", tuple("1726"))], "answer_text"),
    "text_without_its_unit": ([("4", ("4 см", "5 см", "6 см", "7 см"))], "answer_text"),
    "text_in_other_digits": ([("4", tuple("۴۵۶۷"))], "answer_text"),
    "second_or_third": (["А", "В"], 'letters = "А Б В Г Д" or letters = "А В С Д Е"'),
}


@pytest.mark.parametrize(("keys", "setting"), AMBIGUOUS.values(), ids=AMBIGUOUS)
def test_an_ambiguous_key_names_its_setting(tmp_path, keys, setting):
    with pytest.raises(UserError, match=setting):
        read_keys(tmp_path, keys)


GOOD_CSV, GOOD_JSON = CSV.removeprefix(HEADER), json.dumps(RECORD) + "\n"
BAD_LINES = {
    "unclosed_quote.csv": ('"Who,a,b,c,d,A', "malformed_row"),
    "extra_cell.csv": ("One, two?,a,b,c,d,A", "malformed_row"),
    "lost_cell.csv": ("Who?,a,b,c,A", "malformed_row"),
    "date.csv": ("How old?,05-Jan,15-20,20-25,25-30,A", "date_cell"),
    "huge.csv": ("?" * 1_000_000 + ",a,b,c,d,A", "too_large"),
    "cut.jsonl": ('{"question": "Who', "malformed_row"),
    "no_object.jsonl": ("[1, 2]", "malformed_row"),
    "other_object.jsonl": ('{"total": 2}', "malformed_row"),
    "question_is_object.jsonl": (json.dumps(RECORD | {"question": {"a": 1}}), "malformed_row"),
    "options_are_number.jsonl": (dump(options=4), "malformed_row"),
    "repeated_label.jsonl": ('{"question": "?", "options": {"A": "w", "A": "x", "C": "y"}}', "malformed_row"),
    "unclear_mark.jsonl": (dump(options=[{"text": "a", "correct": "maybe"}]), "malformed_row"),
    "half_character.jsonl": ('{"question": "\\ud83d", "options": []}', "malformed_row"),
    "deep.jsonl": ('{"a":' * 33 + "1" + "}" * 33, "too_large"),
    "very_deep.jsonl": ("[" * 100_000, "too_large"),
}


@pytest.mark.parametrize("name", BAD_LINES)
def test_a_bad_line_is_named_and_the_rest_go_on(tmp_path, name):
    line, reason = BAD_LINES[name]
    first, good = (HEADER, GOOD_CSV) if name.endswith("csv") else ("\n", GOOD_JSON)
    rows = read_content(table, tmp_path, name, f"{first}{good}{line}\n{good}")

    assert summarize(rows) == [ROW, reason, ROW]
    assert rows["detail"][1].startswith(f"{name}, line 3: ")


def test_an_empty_last_column_hides_no_shift(tmp_path):
    lines = ["question,A,B,C,D,answer,note", "q,w,x,y,z,A,", "q,w,x,y,z,A,", "One, two?,1,2,3,B,A,"]

    assert read_content(table, tmp_path, "a.csv", "\n".join(lines))["reason"].to_list() == [None, None, "malformed_row"]


def test_questions_inherit_the_passage_and_subject_of_their_group(tmp_path):
    document = {"subject": "Тарих", "texts": [{"passage": "Мәтін.", "questions": [RECORD]}, {"questions": [RECORD]}]}
    rows = read_content(table, tmp_path, "a.json", json.dumps(document))

    assert rows.select("question", "subject").rows() == [("Мәтін.\n\nҚайсы?", "Тарих"), ("Қайсы?", "Тарих")]


def test_ids_survive_a_trip_through_floats(tmp_path):
    for written, ids in (([1.0, 2.0], ["1", "2"]), ([1.0, 1.1], ["1.0", "1.1"])):
        write_jsonl(tmp_path / "a.jsonl", [RECORD | {"id": id_} for id_ in written])

        assert read_source(table, tmp_path, path="a.jsonl")["source_id"].to_list() == ids


UNUSED = {
    "telling_name": ("True answer", "?", {}, True),
    "letter": ("Sahi Uttar", "(b)", {}, True),
    "number": ("Sahi Uttar", "2", {}, True),
    "text": ("Sahi Uttar", "X", {}, True),
    "against_the_first": ("Sahi Uttar", "B", {"answer": "first"}, True),
    "author": ("Author", "Ali", {}, False),
    "year": ("Year", "2021", {}, False),
    "empty": ("Sahi Uttar", "", {}, False),
}


@pytest.mark.parametrize("suffix", ["csv", "jsonl", "parquet"])
@pytest.mark.parametrize(("name", "value", "settings", "is_named"), UNUSED.values(), ids=UNUSED)
def test_a_table_with_no_key_names_the_columns_that_could_be(tmp_path, capsys, suffix, name, value, settings, is_named):
    path = tmp_path / f"a.{suffix}"
    for key in (None, "A"):
        frame = pl.DataFrame([{"question": "?", "A": "w", "B": "x", "answer": key, name: value}] * 300)
        getattr(frame, f"write_{suffix.replace('jsonl', 'ndjson')}")(path)
        rows = table.read_file(path, KAZAKH, **settings)

        assert rows["answer"][0] == (0 if key or settings else None)
        assert (f'columns = {{ answer = "{name}" }}' in capsys.readouterr().err) == (is_named and not key)


def test_commas_in_verse_do_not_make_rows(tmp_path):
    verse = "Бір, екі, үш, төрт, бес, алты\nКім жазды?"

    assert read_content(table, tmp_path, "a.csv", f'{HEADER}"{verse}",a,b,c,d,A')["question"].to_list() == [verse]


def test_cells_out_of_order_under_lettered_columns_are_held(tmp_path):
    rows = read_content(table, tmp_path, "a.csv", f"{HEADER}?,A) w,C) y,B) x,D) z,B\n?,A) w,B) x,D) y,E) z,D")

    assert rows.select("reason", "answer").rows() == [("unclear_key", None), (None, 2)]


def test_two_key_columns_must_agree(tmp_path):
    lines = ["question,A,B,C,correct_key,answer,answer_index", "?,un,deux,trois,B,deux,1", "?,un,deux,trois,C,deux,2"]
    rows = read_content(
        table, tmp_path, "a.csv", "\n".join([*lines, "?,un,deux,trois,A,It is so.,", "?,un,deux,trois,,un,"])
    )

    assert rows["marked"].to_list() == [[1], [1, 2], [0], [0]]


def test_quotation_marks_never_swallow_rows(tmp_path):
    lines = ['"Abai" is by?,a,b,c,d,A', '"Open,a,b,c,d,A', 'Size 5",a,b,c,d,B', '"Two\r\nlines",a,b,c,d,C']
    rows = read_content(table, tmp_path, "a.csv", HEADER + "\n".join(lines))

    assert rows["question"].to_list() == ['"Abai" is by?', "", 'Size 5"', "Two\nlines"]
    assert rows["answer"].to_list() == [0, None, 1, 2]


REFUSED = {
    "code_page": ("a.csv", CSV.replace("Қ", "К").encode("cp1251"), {}, "line 2 is not utf-8.*`encoding`"),
    "code_page_lines": (
        "a.jsonl",
        (dump(options=[]).replace("Қ", "К") + "\n").encode("cp1251") * 300,
        {},
        "`encoding`",
    ),
    "utf16_with_no_mark": ("a.csv", (HEADER + "?,w,x,y,z,A").encode("utf-16-le"), {}, "`encoding`"),
    "no_such_encoding": ("a.csv", CSV, {"encoding": "ansi-1"}, "is no encoding"),
    "misspelt_column": ("a.csv", "Title\n" + CSV, {"columns": {"question": "qestion"}}, 'did you mean "question"'),
    "misspelt_role": ("a.csv", CSV, {"columns": {"anser_text": "answer"}}, 'did you mean "answer_text"'),
    "unusual_names": ("a.jsonl", '{"spurning": "x", "options": []}', {}, "no column holds the question.*spurning"),
    "no_header": ("a.csv", GOOD_CSV, {}, r'header = \["question", "A", "B", "C", "D", "answer"\]'),
    "two_keys": ("a.csv", "question,A,B,answer,answer\n?,a,b,A,B", {}, '2 columns are named "answer"'),
    "empty": ("a.csv", "", {}, "empty"),
    "only_a_header": ("a.csv", HEADER, {}, "no questions"),
    "empty_lines": ("a.jsonl", "", {}, "no questions"),
    "cut_json": ("a.json", '[\n{"question": "', {}, "line 2 is not valid JSON"),
    "deep_json": ("a.json", "[" * 100_000, {}, "nests more than 32"),
    "only_code": ("a.js", "const colours = [1, 2];", {}, "no array of objects"),
    "no_parquet": ("a.parquet", "<html>", {}, "no Parquet file"),
    "no_workbook": ("a.xlsx", "<html>", {}, "no XLSX file"),
    "old_excel": ("a.xls", "", {}, "save it as XLSX"),
}


@pytest.mark.parametrize(("name", "content", "settings", "message"), REFUSED.values(), ids=REFUSED)
def test_a_broken_source_gets_a_sentence(tmp_path, name, content, settings, message):
    with pytest.raises(UserError, match=message):
        read_content(table, tmp_path, name, content, **settings)


SETTINGS = {
    "encoding": (CSV.encode("kz1048"), {"encoding": "kz1048"}),
    "header": (GOOD_CSV, {"header": ["question", "A", "B", "C", "D", "answer"]}),
    "separator": ("question,options,key\nҚайсы?,None | NA | 007 | 1.50,C", {"option_separator": "|"}),
    "columns": (
        "frage,w,x,y,z,gut,answer\nҚайсы?,None,NA,007,1.50,C,A",
        {"columns": {"question": "Frage", "options": ["w", "x", "y", "z"], "answer_letter": "gut"}},
    ),
}


@pytest.mark.parametrize(("content", "settings"), SETTINGS.values(), ids=SETTINGS)
def test_settings_settle_what_is_unusual(tmp_path, content, settings):
    assert summarize(read_content(table, tmp_path, "a.csv", content, **settings)) == [ROW]


def test_a_missing_or_oversized_file_is_refused(tmp_path, monkeypatch):
    (tmp_path / "biology.csv").write_text(CSV, encoding="utf-8")
    monkeypatch.setattr(limits, "MAX_FILE_BYTES", 10)

    with pytest.raises(UserError, match=r'did you mean "biology\.csv"'):
        read_source(table, tmp_path, path="biolgy.csv")
    with pytest.raises(UserError, match="limit is 10;"):
        read_source(table, tmp_path, path="biology.csv")


def test_a_folder_goes_on_past_a_bad_file_and_shows_no_local_path(tmp_path):
    write_jsonl(
        tmp_path / "in/a_dev.jsonl", [RECORD | {"id": 1, "url": str(tmp_path), "document": f"{tmp_path}/p.pdf"}]
    )
    write_jsonl(tmp_path / "in/more/test.jsonl", [RECORD | {"id": 1, "options": [*OPTIONS, "E"], "answer": "E"}])
    for name in ("bad.json", "old.xls", "~$lock.xlsx", "notes.md"):
        (tmp_path / "in" / name).write_text("{")
    rows = read_source(table, tmp_path, path=str(tmp_path / "in"))

    assert rows.select("source_id", "split", "answer", "reason").rows() == [
        ("a_dev.jsonl#1", "dev", 2, None),
        ("bad.json", None, None, "unreadable_file"),
        ("more/test.jsonl#1", "test", 4, None),
        ("old.xls", None, None, "unreadable_file"),
    ]
    assert tmp_path.name not in str(rows.rows())


def test_parquet_keeps_lists_structs_and_numbers(tmp_path):
    struct = dict(zip("ABCDE", [*OPTIONS, None], strict=True))
    for options in (OPTIONS, struct):
        pl.DataFrame([RECORD | {"options": options, "id": 7, "has_image": True}]).write_parquet(
            tmp_path / "a[1].parquet"
        )
        rows = table.read_file(tmp_path / "a[1].parquet", KAZAKH, "ru")

        assert summarize(rows) == [ROW]
        assert rows.select("source_id", "language", "needs_figure").row(0) == ("7", "ru", True)


TEXT = st.text(st.sampled_from('a ,:"\\/\n\t\0[]{}дی\N{LINE SEPARATOR}😀'), max_size=6)
TYPED = st.sampled_from(
    ["1.50", "-0", "1e3", "007", "17", "-5", "true", "null", "NaN", "1" * 25, '"\\udc00"', '"\\x"', "[]", "{}"]
)
VALUE = TYPED | st.builds(json.dumps, TEXT, ensure_ascii=st.booleans())
LINE = st.builds(
    '{{"id": {}, "question": {}, "options": [{}], "answer": "B"}}'.format,
    VALUE,
    VALUE,
    st.lists(VALUE, max_size=3).map(", ".join),
)


@given(st.lists(LINE | TEXT, max_size=8))
def test_lines_read_by_the_column_equal_lines_read_alone(tmp_path, lines):
    plain = ['{"id": 1, "question": "?", "options": ["a", "b"], "answer": "A"}'] * (len(lines) * 3 + 1)
    (tmp_path / "a.jsonl").write_text("\n".join([*plain, *lines]), encoding="utf-8")
    alone = table.read_file(tmp_path / "a.jsonl", KAZAKH, digests=True)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(records, "MIN_SHAPE_LINES", 1)

        assert table.read_file(tmp_path / "a.jsonl", KAZAKH, digests=True).rows() == alone.rows()


@given(
    st.lists(st.sampled_from([*"\",;\t\n[]{}'AВ1 x\0", "\r\n", "question", "options", GOOD_CSV]), max_size=40),
    st.booleans(),
)
def test_any_csv_gives_rows_or_a_sentence(tmp_path, pieces, listed):
    try:
        rows = read_content(
            table, tmp_path, "a.csv", ("question,options,answer\n" if listed else HEADER) + "".join(pieces)
        )
    except UserError:
        return
    assert rows["id"].n_unique() == rows.height
    assert rows["reason"].null_count() == rows["detail"].null_count()
