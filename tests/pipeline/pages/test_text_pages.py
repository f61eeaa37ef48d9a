"""Text layers, from real PDFs."""

import pymupdf
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipeline.documents.formats.pdf.extraction import read_layer
from pipeline.documents.formats.pdf.layer import Layer, PrintedLine
from pipeline.documents.formats.pdf.layout import lay_out
from pipeline.documents.lines import Box, Span
from pipeline.documents.parser import parse_document
from pipeline.pages.text_pages import share_out
from tests.helpers import KAZAKH
from tests.papers import FONT, make_pdf, write_lines

FOUR = "А) один\nБ) два\nВ) три\nГ) четыре"
WORDS = ["один", "два", "три", "четыре"]
# It reaches the right margin.
LONG = "очень длинная строка, которая занимает всю ширину страницы и потому переносится на"


def parse(tmp_path, *pages):
    return read_file(make_pdf(tmp_path / "a.pdf", *pages))


def read_file(path):
    numbers = range(1, len(pymupdf.open(path)) + 1)
    return list_questions({number: Layer.load(read_layer(path, number)) for number in numbers})


def list_questions(layers):
    lines = lay_out(layers)
    pages = share_out(parse_document(lines, KAZAKH), lines, layers, ())
    return [question for page in pages.values() for question in page.questions]


def summarise(question):
    return "doubt" if question.doubt else (question.text, [option.text for option in question.options])


CASES = {
    "one_line": ("1. Сколько?\nА) один Б) два В) три Г) четыре", [("Сколько?", WORDS)]),
    "all_on_the_stem_line": ("1. Сколько? а) один б) два в) три г) четыре", [("Сколько?", WORDS)]),
    "columns_run_down": ("1. Сколько?\nА) один\tВ) три\nБ) два\tГ) четыре", [("Сколько?", WORDS)]),
    "mixed_alphabets": ("1. Сколько?\nA) один\nВ) два\nС) три\nD) четыре\nЕ) пять", [("Сколько?", [*WORDS, "пять"])]),
    "bracketed": ("(1) Сколько?\n(a) один (b) два (c) три (d) четыре", [("Сколько?", WORDS)]),
    "dotted_on_one_line": ("1. Сколько?\nA. один B. два C. три D. четыре", [("Сколько?", WORDS)]),
    "named_number": (f"Вопрос № 7\nСколько?\n{FOUR}\n8-сұрақ. Неше?\n{FOUR}", [("Сколько?", WORDS), ("Неше?", WORDS)]),
    "glued_label": ("1. Сколько?\nА) одинБ) два\nВ) три\nГ) четыре", [("Сколько?", WORDS)]),
    "lost_bracket": ("1. Сколько?\nА) один\nБ) два\nВ три\nГ) четыре", [("Сколько?", WORDS)]),
    "fifth_on_the_fourths_line": (f"1. Сколько?\n{FOUR} Д) пять", [("Сколько?", [*WORDS, "пять"])]),
    "label_ends_a_line": (f"1. Что?\nа) {LONG} б)\nдва в) три г) четыре", [("Что?", [LONG, *WORDS[1:]])]),
    "item_code": (f"1. [T000123] Сколько?\n{FOUR}", [("Сколько?", WORDS)]),
    "interval_is_no_code": (f"1. [0; 1000] это\n{FOUR}", [("[0; 1000] это", WORDS)]),
    "numbered_options": (
        "4. Сколько?\n1) один\n2) два\n3) три\n4) четыре\n5. Неше?\n1) один\n2) два\n3) три\n4) четыре",
        [("Сколько?", WORDS), ("Неше?", WORDS)],
    ),
    "options_numbered_like_questions": (
        "4. Сколько?\n1. один\n2. два\n3. три\n4. четыре\n5. Неше?\n1. один\n2. два\n3. три\n4. четыре",
        [("Сколько?", WORDS), ("Неше?", WORDS)],
    ),
    "numbered_statements": (
        f"2. Верны:\n1. икс\n2. игрек\n3. зет\n{FOUR}\n3. Неше?\n{FOUR}",
        [("Верны:\n1. икс\n2. игрек\n3. зет", WORDS), ("Неше?", WORDS)],
    ),
    "lettered_statements": (
        "1. Верны:\nА. икс\nБ. игрек\n1) один\n2) два\n3) три\n4) четыре",
        [("Верны:\nА. икс\nБ. игрек", WORDS)],
    ),
    "initials": (
        "1. А. Блок или кто?\nА. М. Фет\nБ. В. Цой\nВ. Г. Уэллс\nГ. Д. Бедный",
        [("А. Блок или кто?", ["М. Фет", "В. Цой", "Г. Уэллс", "Д. Бедный"])],
    ),
    "options_that_name_labels": (
        "1. Какие?\nА) один\nБ) два\nВ) группы (А и Д)\nГ) верны А) и Б)",
        [("Какие?", ["один", "два", "группы (А и Д)", "верны А) и Б)"])],
    ),
    "date_opens_a_line": (f"1. {LONG}\n26.10.2015 года\n{FOUR}", [(f"{LONG} 26.10.2015 года", WORDS)]),
    "year_opens_a_line": (f"1. {LONG}\n1991. Когда?\n{FOUR}", [(f"{LONG} 1991. Когда?", WORDS)]),
    "order_opens_a_line": (f"1. {LONG}\n№ 214 приказа\n{FOUR}", [(f"{LONG} № 214 приказа", WORDS)]),
    "stem_opens_with_a_digit": (
        f"1.2+2 равно\n{FOUR}\n2.3+1 равно\n{FOUR}",
        [("2+2 равно", WORDS), ("3+1 равно", WORDS)],
    ),
    "last_option_wraps": (f"1. Сколько?\n{FOUR} {LONG}\nАстану", [("Сколько?", [*WORDS[:3], f"четыре {LONG} Астану"])]),
    "split_word": (f"1. {LONG} стра-\nницы и юго-запад\n{FOUR}", [(f"{LONG} страницы и юго-запад", WORDS)]),
    "heading_after_a_gap": (
        f"1. Сколько?\n{FOUR}\n\n\nВариант 2\n1. Неше?\n{FOUR}",
        [("Сколько?", WORDS), ("Неше?", WORDS)],
    ),
    "table_of_answers": (f"1. Сколько?\n{FOUR}\nОтветы:\n1. А\n2. Б", [("Сколько?", WORDS)]),
    "stem_asks_for_the_answer": (f"1. Выберите\nправильный ответ:\n{FOUR}", [("Выберите\nправильный ответ:", WORDS)]),
    "old_kazakh_font": (f"1. Ќазаќстан?\n{FOUR}", ["doubt"]),
    "word_mangles_yo": (f"1. Объ\N{CYRILLIC SMALL LETTER IE WITH GRAVE}м?\n{FOUR}", [("Объём?", WORDS)]),
    "unclear_ending": (f"1. Сколько?\n{FOUR}\nРаздел второй", ["doubt"]),
    "lost_option": (f"1. Сколько?\nА) один\nБ) два\n2. Неше?\n{FOUR}", ["doubt", ("Неше?", WORDS)]),
    "lost_number": (f"1. Сколько?\n{FOUR}\nНеше?\n{FOUR}", ["doubt", "doubt"]),
    "no_number": (f"Сколько?\n{FOUR}\n2. Неше?\n{FOUR}", ["doubt", ("Неше?", WORDS)]),
    "table_in_the_stem": (f"1. Найдите\nx\t1\t2\ny\t3\t4\n{FOUR}", ["doubt"]),
    "passage_of_unknown_reach": (f"Прочитайте текст.\nЖил кот.\n1. Кто?\n{FOUR}", ["doubt"]),
}


@pytest.mark.parametrize(("text", "expected"), CASES.values(), ids=CASES)
def test_layouts(tmp_path, text, expected):
    assert [summarise(question) for question in parse(tmp_path, text)] == expected


KEYS = {
    "answer_line": (f"{FOUR}\nОтвет: Б", [1]),
    "on_the_last_line": (f"{FOUR} Жауабы: Г)", [3]),
    "two_answers": (f"{FOUR}\nПравильный ответ: Б, Г", [1, 3]),
    "plus": (FOUR.replace("Б)", "+Б)"), [1]),
    "none": (FOUR, []),
}


@pytest.mark.parametrize(("text", "keys"), KEYS.values(), ids=KEYS)
def test_a_printed_key_is_taken_out_of_the_options(tmp_path, text, keys):
    (question,) = parse(tmp_path, f"1. Сколько?\n{text}")

    assert (summarise(question), question.marked) == (("Сколько?", WORDS), keys)


def test_two_columns(tmp_path):
    def paint(page):
        write_lines(page, f"1. Сколько?\n{FOUR}\n2. Неше?\nА) один\nБ) два")
        write_lines(page, f"В) три\nГ) четыре\n3. Кто?\n{FOUR}", left=320)

    assert [summarise(q) for q in parse(tmp_path, paint)] == [(stem, WORDS) for stem in ("Сколько?", "Неше?", "Кто?")]


def test_cells_at_different_heights_are_no_exponents(tmp_path):
    def paint(page):
        write_lines(page, "1. Сколько?\nА) один")
        write_lines(page, "В) три", left=190, top=68)
        write_lines(page, "Б) два\tГ) четыре", top=88)

    assert summarise(parse(tmp_path, paint)[0]) == ("Сколько?", WORDS)


def test_raised_and_lowered_text_keeps_its_meaning(tmp_path):
    html = "1. H<sub>2</sub>O и x<sup>k+1</sup>?<br>А) 2<sup>2</sup><br>Б) 22<br>В) 10<sup>-3</sup><br>Г) 10-3"

    (question,) = parse(tmp_path, lambda page: page.insert_htmlbox((60, 60, 500, 400), html))

    assert summarise(question) == ("H₂O и x^{k+1}?", ["2²", "22", "10⁻³", "10-3"])


@pytest.mark.parametrize(("bar", "doubted"), [(True, True), (False, False)])
def test_a_stacked_fraction_is_never_read_as_two_numbers(tmp_path, bar, doubted):
    def paint(page):
        write_lines(page, "1. Сколько будет")
        writer = pymupdf.TextWriter(page.rect)
        for place, text in (((150, 53), "1"), ((150, 67), "2")) * bar:
            writer.append(place, text, font=FONT, fontsize=11)
        writer.write_text(page)
        # Without the fraction, it is an underline.
        page.draw_line(*(((149, 56), (156, 56)) if bar else ((60, 62), (140, 62))))
        write_lines(page, FOUR, top=82)

    assert bool(parse(tmp_path, paint)[0].doubt) == doubted


def test_a_drawing_marks_only_its_own_question(tmp_path):
    def paint(page):
        write_lines(page, f"1. Сколько?\n{FOUR}\n2. Что это?\n\n\n\n{FOUR}")
        page.draw_circle((100, 155), 15)

    assert [question.needs_figure for question in parse(tmp_path, paint)] == [False, True]


def test_a_passage_goes_with_the_numbers_that_it_names(papers):
    passage = "Прочитайте текст и выполните задания 1-2.\nЖил кот."
    papers.configure("kazakh").add("a.pdf", f"{passage}\n1. Кто?\n{FOUR}", f"2. Где?\n{FOUR}\n3. Сколько?\n{FOUR}")

    papers.read()

    assert [item["question"] for item in papers.questions] == [f"{passage}\n\nКто?", f"{passage}\n\nГде?", "Сколько?"]


def make_layers(pages):
    def make_line(text, at):
        return PrintedLine(text, (Span(text),), 60, 14 * at, 60 + 5 * len(text), 14 * at + 12, 11)

    return {
        number: Layer(595, 842, list(map(make_line, lines, range(9, 99))), [Box(0, 200, 50, 250)] * (number == 3))
        for number, lines in pages.items()
    }


PIECES = [
    "1.",
    "2.",
    "3)",
    "1)",
    "2)",
    "А)",
    "Б)",
    "В)",
    "Г)",
    "A.",
    "(b)",
    "Ответ:",
    "№",
    "5",
    "+",
    "(",
    "-",
    "\t",
    "кот",
]
LINES = st.lists(st.sampled_from(PIECES) | st.text(max_size=3), min_size=1, max_size=5).map(" ".join)


@given(st.dictionaries(st.integers(1, 5), st.lists(LINES, min_size=1, max_size=25), min_size=1))
def test_no_text_breaks_the_parser(pages):
    lines = {page: [" ".join(line.split()) or "x" for line in pages[page]] for page in sorted(pages)}

    assert all(question.last_page in pages for question in list_questions(make_layers(lines)))


PHRASES = st.lists(st.sampled_from(["кот", "Дом", "12", "3,5", "(мл)", "x²", "в", "А"]), min_size=1, max_size=4).map(
    " ".join
)


@given(
    st.lists(st.tuples(PHRASES, st.lists(PHRASES, min_size=4, max_size=5)), min_size=1, max_size=6), st.integers(3, 9)
)
def test_a_bank_survives_any_page_break(bank, page_length):
    lines = []
    for number, (stem, options) in enumerate(bank, 1):
        lines += [f"{number}. {stem}", *(f"{label}) {text}" for label, text in zip("АБВГД", options, strict=False))]
    pages = {at // page_length + 4: lines[at : at + page_length] for at in range(0, len(lines), page_length)}

    assert [summarise(question) for question in list_questions(make_layers(pages))] == bank
