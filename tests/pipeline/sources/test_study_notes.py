"""Banks that people keep as study notes: folded answers, keys with a word after them, and drawn figures."""

import json

import pytest

from pipeline.sources import bank, table
from tests.reading import read_content, summarize

RIVERS = ["나일강", "한강", "볼가강", "아마존강"]
TIMES = ["2번", "3번", "4번", "5번"]


def write_notes(options, answer):
    listed = "".join(f"{label} {text}\n" for label, text in zip("①②③④", options, strict=True))
    return "".join(f"### 문제 {n}. 질문 {n}의 답은 무엇인가?\n\n{listed}\n{answer}\n\n" for n in (1, 2, 3))


def read_keys(folder, text):
    rows = summarize(read_content(bank, folder, "notes.md", text, profile="ko"))
    return [row if isinstance(row, str) else row[1:] for row in rows if row != "no_questions"]


@pytest.mark.parametrize("key", ["3번", "③번"])
def test_a_key_may_have_its_word_joined_to_it(tmp_path, key):
    assert read_keys(tmp_path, write_notes(RIVERS, f"정답: {key}")) == [(RIVERS, [2])] * 3


def test_such_a_key_is_held_if_it_is_also_another_option(tmp_path):
    assert read_keys(tmp_path, write_notes(TIMES, "정답: 3번")) == ["unclear_key"] * 3


def test_a_picture_in_an_unread_column_of_the_stem_counts(tmp_path):
    row = {"options": RIVERS, "answer": "B", "explanation": '<img src="why.png">'}
    rows = [row | {"question": "이 강은?", "questionHTML": '<svg width="9"></svg>'}, row | {"question": "서울의 강은?"}]

    found = read_content(table, tmp_path, "q.json", json.dumps(rows), profile="ko")

    assert found["needs_figure"].fill_null(False).to_list() == [True, False]


KEY = "### 결론\n**정답: ②**\n\n"
TABLE = "### 판단\n| 선지 | 판정 |\n|---|---|\n| ① | 먼 강 |\n| ② | 큰 강 — 정답 |\n| ③ | 찬 강 |\n| ④ | 긴 강 |\n\n"


@pytest.mark.parametrize("inside", [KEY + TABLE, TABLE + KEY])
def test_the_explanation_in_a_folded_answer_is_no_question(tmp_path, inside):
    folded = f"<details>\n<summary>펼치기</summary>\n\n{inside}</details>"
    assert read_keys(tmp_path, write_notes(RIVERS, folded)) == [(RIVERS, [1])] * 3


def test_folded_questions_are_still_read(tmp_path):
    text = f"<details>\n\n{write_notes(RIVERS, '정답: ②')}</details>\n"
    assert read_keys(tmp_path, text) == [(RIVERS, [1])] * 3


def test_the_heading_of_options_is_no_stem(tmp_path):
    text = write_notes(RIVERS, "정답: ②") + "#### 보기\n① 산\n② 강\n③ 바다\n④ 호수\n\n정답: ①\n"

    assert read_keys(tmp_path, text)[-1] == "unreadable_question"


def test_circled_korean_letters_are_labels(tmp_path):
    text = write_notes(RIVERS, "정답: ②").translate(str.maketrans("①②③④", "㉮㉯㉰㉱"))

    assert read_keys(tmp_path, text) == [(RIVERS, [1])] * 3
