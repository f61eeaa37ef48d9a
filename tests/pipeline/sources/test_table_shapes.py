"""Tables whose names or shape are not the usual ones, and the signs that mark a key inside a cell."""

import json

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pipeline.sources import table
from pipeline.sources.table.javascript import list_literals
from schemas.errors import FileError, UserError
from tests.helpers import write_jsonl
from tests.reading import read_content, read_source, summarize

ROWS = [
    ("Which river is the longest?", ["Nile", "Volga", "Ural", "Irtysh"], [0]),
    ("Which planet is red?", ["Venus", "Earth", "Mars", "Saturn"], [2]),
    ("Which metal is a liquid?", ["Iron", "Gold", "Zinc", "Mercury"], [3]),
    ("Which gas do plants give off?", ["Argon", "Oxygen", "Neon", "Helium"], [1]),
]


def write_lines(make, head=""):
    return head + "\n".join(make(n, stem, texts, key) for n, (stem, texts, (key,)) in enumerate(ROWS))


def write_json(make, wrap=lambda rows: rows):
    return json.dumps(wrap([make(stem, texts, key) for stem, texts, (key,) in ROWS]))


def label(texts, gap):
    return gap.join(f"{letter}. {text}" for letter, text in zip("ABCD", texts, strict=True))


SHAPES = {
    "no_header.csv": write_lines(lambda n, q, o, k: f"{q},{','.join(o)},{'ABCD'[k]}"),
    "numbers_first.csv": write_lines(lambda n, q, o, k: f"1;Task {n};{q};{';'.join(o)};{k + 1}"),
    "text_key.tsv": write_lines(lambda n, q, o, k: "\t".join((q, *o, o[k]))),
    "explained.csv": write_lines(lambda n, q, o, k: f"{q},{','.join(o)},Every child knows fact {n} well,{'abcd'[k]}"),
    "unknown_header.csv": write_lines(lambda n, q, o, k: f"{q},{','.join(o)},{'ABCD'[k]}", "Spurning,W,X,Y,Z,Rett\n"),
    "inline.csv": write_lines(lambda n, q, o, k: f'"{q}\n{label(o, chr(10))}",{"ABCD"[k]}', "Question,Answer\n"),
    "inline.json": write_json(lambda q, o, k: {"Question": f"{q} {label(o, ' ')}", "Choice": "ABCD"[k]}),
    "inline_key.json": write_json(lambda q, o, k: {"question": f"{q}\n{label(o, chr(10))}\nAnswer: {'ABCD'[k]}\nSo."}),
    "labelled_cell.json": write_json(lambda q, o, k: {"question": q, "options": label(o, " "), "answer": "ABCD"[k]}),
    "bars.csv": write_lines(lambda n, q, o, k: f"{q},{' | '.join(o)},{k}", "soru,secenekler,dogru_cevap_indeksi\n"),
    "lists.json": write_json(lambda q, o, k: [q, *o, "ABCD"[k]]),
    "unusual_names.json": write_json(
        lambda q, o, k: {"title": q, "svar": o, "rightAnswerId": k}, lambda rows: {"title": "A short quiz", "all": rows}
    ),
    "option_objects.json": write_json(
        lambda q, o, k: {"text": q, "answers": [{"wording": t, "isRight": t == o[k]} for t in o]}
    ),
    "one_language.json": write_json(
        lambda q, o, k: {"stemKk": q, "optionsKk": dict(zip("ABCD", o, strict=True)), "correct": "ABCD"[k]},
        lambda rows: [{"label": {"kk": "Бірінші бөлім"}, "questions": rows}],
    ),
    "stars.csv": write_lines(
        lambda n, q, o, k: ",".join([q, *("*" * (t == o[k]) + t for t in o)]), "question,A,B,C,D\n"
    ),
    "ticks.json": write_json(lambda q, o, k: {"question": q, "options": [t + " ✓" * (t == o[k]) for t in o]}),
    "quiz.js": "// Don't edit.\nconst colours = [{name: 'red'}];\nexport const quiz = [\n"
    + write_lines(lambda n, q, o, k: f"{{ q: `{q}`, 'options': {o}, /* sure */ answer: {k}, }},")
    + "];\nfunction show(n) { return quiz[n].q.replace(/'/g, ''); }",
    "quiz.ts": "interface Q { question: string }\nconst quiz: Q[] = ["
    + write_lines(lambda n, q, o, k: f'{{question: "{q[:5]}" + "{q[5:]}", choices: {o}, correct: "{o[k]}"}},')
    + "] as const;",
}


@pytest.mark.parametrize("name", SHAPES)
def test_each_shape_gives_the_same_rows(tmp_path, name):
    assert summarize(read_content(table, tmp_path, name, SHAPES[name])) == ROWS


def test_an_object_of_questions_loses_none(tmp_path):
    items = {stem: {"title": stem, "answers": [{"text": t, "valid": t == o[k]} for t in o]} for stem, o, (k,) in ROWS}
    text = "export default " + json.dumps(items | {"last": {"title": "Which one is broken?", "answers": []}})

    assert summarize(read_content(table, tmp_path, "a.js", text)) == [*ROWS, ("Which one is broken?", [], [])]


def test_more_text_beside_a_guessed_stem_is_not_left_out(tmp_path):
    text = write_json(lambda q, o, k: {"text": q, "options": o} | ({} if k else {"textContent": "Rivers flow."}))

    assert read_content(table, tmp_path, "a.json", text)["question"][0] == f"Rivers flow.\n\n{ROWS[0][0]}"


def test_a_guess_is_told_with_its_setting(tmp_path):
    rows = read_content(table, tmp_path, "a.csv", SHAPES["numbers_first.csv"])

    assert 'header = ["", "", "question", "A", "B", "C", "D", "answer"]' in rows["remark"][0]


def test_a_column_of_someones_answers_is_no_key(tmp_path):
    text = write_json(lambda q, o, k: {"question": q, "options": o, "user_answer": "ABCD"[k]})

    assert read_content(table, tmp_path, "a.json", text)["answer"].null_count() == len(ROWS)
    with pytest.raises(UserError, match=r'columns = { answer = "user_answer" }'):
        read_content(table, tmp_path, "a.json", text, answer="first")


@pytest.mark.parametrize(
    "wrong", [{"incorrect_answers": list("xyz")}, {f"distractor{n}": t for n, t in enumerate("xyz")}]
)
def test_right_and_wrong_options_in_their_own_columns(tmp_path, wrong):
    write_jsonl(tmp_path / "a.jsonl", [{"question": "?", "correct_answer": "w", **wrong}])

    assert summarize(read_source(table, tmp_path, path="a.jsonl")) == [("?", list("wxyz"), [0])]


BY_NAME = {"stemRu": "Кто?", "stemKk": "Кім?", "optionsRu": ["я", "ты"], "optionsKk": ["мен", "сен"]}
BY_KEY = {
    "question": {"ru": "Кто?", "kk": "Кім?", "en": "Who?"},
    "options": [{"ru": "я", "kk": "мен"}, {"ru": "ты", "kk": "сен"}],
}
BILINGUAL = {
    "a.json": json.dumps([{"id": 1, "correct": "B"} | BY_NAME]),
    "b.json": json.dumps([{"id": 1, "answer": "B"} | BY_KEY]),
    "c.csv": "id,question_ru,A_ru,B_ru,question_kk,A_kk,B_kk,answer\n1,Кто?,я,ты,Кім?,мен,сен,B",
}


@pytest.mark.parametrize("name", BILINGUAL)
def test_each_language_gives_a_row(tmp_path, name):
    rows = read_content(table, tmp_path, name, BILINGUAL[name])

    assert summarize(rows) == [("Кто?", ["я", "ты"], [1]), ("Кім?", ["мен", "сен"], [1])]
    assert rows.select("source_id", "language").rows() == [("1#ru", "ru"), ("1#kk", "kk")]
    assert read_content(table, tmp_path, name, BILINGUAL[name], language="kk")["source_id"].to_list() == ["1#kk"]


def test_a_folder_names_the_subject(tmp_path):
    record = {"question": "?", "options": list("wxyz")}
    for name, more in (("Биология/1", {}), ("Кружок/1", {}), ("Кружок/2", {"subject": "Химия"}), ("физика", {})):
        write_jsonl(tmp_path / f"in/{name}.jsonl", [record | more])

    subjects = read_source(table, tmp_path, path="in")["subject"].to_list()

    assert subjects == ["Биология / 1", "Кружок", "Химия", "физика"]


@pytest.mark.parametrize(
    ("options", "key", "outcome"),
    [
        *(
            (f"w|x|{signed}|z", None, "unclear_key")
            for signed in ("*y", "y*", "+y", "+ 5", "+5", "y ✓", "**y**", "y (+)")
        ),
        *((options, None, [0]) for options in ("w|x|y|z", "5|-5|+5|0", "C|C#|C++|Go", "Cl|K|Na+|H", "2*3|5|6|7*8")),
        ("w|x|y|z", "-1", [-1]),
        ("w|x|y|z", "?", [-1]),
    ],
)
def test_the_first_option_gives_way_to_any_sign(tmp_path, options, key, outcome):
    plain = [{"question": stem, "options": texts} for stem, texts, _ in ROWS]
    write_jsonl(tmp_path / "a.jsonl", [*plain, {"question": "?", "options": options.split("|"), "answer": key}])

    *others, last = summarize(read_source(table, tmp_path, path="a.jsonl", answer="first"))

    assert [marked for *_, marked in others] == [[0]] * len(ROWS)
    assert (last if isinstance(last, str) else last[2]) == outcome


def test_a_gap_in_a_column_of_keys_is_not_the_first_option(tmp_path):
    write_jsonl(tmp_path / "a.jsonl", [{"question": "?", "options": list("wxyz"), "answer": key} for key in "BCD "])

    assert summarize(read_source(table, tmp_path, path="a.jsonl", answer="first"))[-1] == "unclear_key"


def test_binary_parquet_columns_are_text_or_held(tmp_path):
    options = [["да".encode(), "нет".encode()]] * 2
    frame = pl.DataFrame({"question": ["Кто?".encode(), b"\xd0"], "options": options, "answer": [b"B"] * 2})
    frame.write_parquet(tmp_path / "a.parquet")

    assert summarize(read_source(table, tmp_path, path="a.parquet")) == [("Кто?", ["да", "нет"], [1]), "damaged_text"]


@pytest.mark.parametrize("code", ["ask()", "`2 + ${n}`", "'a' + n", r"'\frac{1}{2}'", r"'\ud83d'", "'open"])
def test_code_in_a_script_costs_only_its_row(tmp_path, code):
    rows = (f"{{question: {stem}\n, options: [1.50, -2, '\\u0445'], answer: 'B'}}" for stem in ("'One?'", code))

    found = summarize(read_content(table, tmp_path, "a.js", f"var all = [{', '.join(rows)}]"))

    assert found == [("One?", ["1.50", "-2", "х"], [1]), "malformed_row"]


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([*"[]{}(),:='\"`\\+/*\n a1", "//", "${", "question", "..."]), max_size=30))
def test_any_script_gives_literals_or_a_sentence(pieces):
    try:
        assert all(isinstance(each, list | dict) for each in list_literals("".join(pieces)))
    except FileError as error:
        assert "bracket" in str(error)
