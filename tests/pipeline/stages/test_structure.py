import pytest

from pipeline.cleaning.structure import check_structure, strip_labels
from schemas.ledger import Reason
from tests.helpers import KAZAKH, URDU, make_items

WORDS = ["бір", "екі", "үш", "төрт"]
CITIES = ["Lahore", "Karachi", "Quetta", "Multan"]


@pytest.mark.parametrize(
    ("profile", "number", "question"),
    [
        *(
            (URDU, number, "پانی کیا ہے؟")
            for number in ("3. ", "12۔ ", "12۔", "(4) ", "4) ", "(xii) ", "5 - ", "1.1. ")
        ),
        *((URDU, number, "پانی کیا ہے؟") for number in ("سوال نمبر 2: ", "سوال 2۔ ", "Q.7: ", "Q7. ", "1- (i) ")),
        *((KAZAKH, number, "Что такое вода?") for number in ("25. ", "25.", "Вопрос № 3. ", "3301. ")),
        (URDU, "2. ", "____ ایک دھات ہے۔"),
        *(
            (URDU, "", question)
            for question in ("0.5 کا مربع", "(3) کا مربع", "(x) کی قیمت", "(11)2 برابر ہے", "3-کاربن مرکب")
        ),
        *(
            (URDU, "", question)
            for question in ("1947۔ پاکستان میں کیا ہوا؟", "20 : 5 کی شکل", "Q1 کا مطلب", "Q3 - Q1 کیا ہے؟")
        ),
        *(
            (KAZAKH, "", question)
            for question in ("5 - х = 3", "2 - топ элементі", "1. Су 2. Тұз. Қайсысы сұйық?", "12.")
        ),
    ],
)
def test_only_a_question_s_number_is_stripped(profile, number, question):
    assert strip_labels(make_items({"question": number + question}), profile)["question"].item() == question


@pytest.mark.parametrize(
    ("profile", "labels", "form"),
    [
        *((URDU, "الف ب ج د", form) for form in ("({}) ", "({})", "{}) ", "{}۔ ", "{}۔", "{}: ", "{} ", "{} - ")),
        *((URDU, labels, "{}. ") for labels in ("A B C D", "a b c d", "1 2 3 4")),
        (URDU, "i ii iii iv", "({}) "),
        *((KAZAKH, labels, "{}) ") for labels in ("А Б В Г", "а б в г", "А В С Д", "А В С D", "А Ә Б В")),
        (KAZAKH, "А Б В Г", "{})"),
        (KAZAKH, "А Б В Г", "{}. "),
    ],
)
def test_labels_in_sequence_are_stripped(profile, labels, form):
    texts = WORDS if profile is KAZAKH else ["ایک", "دو", "تین", "چار"]
    options = [form.format(label) + text for label, text in zip(labels.split(), texts, strict=True)]

    assert strip_labels(make_items({"options": options}), profile)["options"].item().to_list() == texts


@pytest.mark.parametrize(
    ("profile", "options"),
    [
        (URDU, "A.D|B.C|C.E|D.C"),
        (URDU, "A-1|B-2|C-3|D-4"),
        (URDU, "A - B|B - A|C - A|D - A"),
        (URDU, "a : b|b : c|c : d|d : a"),
        (URDU, "1.5|2.5|3.5|4.5"),
        (URDU, "1 - 2 دن|2 - 3 دن|3 - 4 دن|4 - 5 دن"),
        (URDU, "(A)|(B)|(C)|(D)"),
        (URDU, "الف گروپ|ب گروپ|ج گروپ|د گروپ"),
        (URDU, "اے سی|بی اے|سی ڈی|ڈی سی"),
        (KAZAKH, "А. Блок|Б. Пастернак|С. Есенин|Г. Державин"),
        (KAZAKH, "А.Блок|Б.Пастернак|В.Брюсов|Г.Державин"),
        (KAZAKH, "А витамині|В тобы|С нүктесі|Д витамині"),
    ],
)
def test_content_that_resembles_labels_stays(profile, options):
    items = make_items({"options": options.split("|")})

    assert strip_labels(items, profile).equals(items)


CASES = {
    "sound": (URDU, {}, None),
    "only_a_blank": (URDU, {"question": "____؟"}, Reason.EMPTY_QUESTION),
    "lost_option": (KAZAKH, {"options": WORDS[:3]}, Reason.OPTION_COUNT),
    "five_options": (KAZAKH, {"options": [*WORDS, "бес"], "answer": 4}, None),
    "blank_option": (KAZAKH, {"options": ["", *WORDS]}, Reason.EMPTY_OPTION),
    "only_a_label": (KAZAKH, {"options": ["A) бір", "B) екі", "C)", "D) үш"]}, Reason.EMPTY_OPTION),
    "repeat": (URDU, {"options": ["4", "4", "5", "6"]}, Reason.REPEATED_OPTION),
    "repeat_under_labels": (URDU, {"options": ["A) 4", "B) 4", "C) 5", "D) 6"]}, Reason.REPEATED_OPTION),
    "repeat_but_for_a_stop": (KAZAKH, {"options": [*WORDS, "төрт."]}, Reason.REPEATED_OPTION),
    "punctuation_is_asked": (KAZAKH, {"options": ["Келді", "Келді.", "Келді?", "Келді!"]}, None),
    "sign_is_meaningful": (URDU, {"options": ["-4", "4", "4²", "4."]}, None),
    "case_is_meaningful": (URDU, {"options": ["Co", "CO", "Cu", "C"]}, None),
    "unknown_key": (URDU, {"marked": [-1]}, Reason.KEY_NOT_AN_OPTION),
    "key_past_the_end": (URDU, {"marked": [4]}, Reason.KEY_NOT_AN_OPTION),
    "two_keys": (URDU, {"marked": [0, 2]}, Reason.SEVERAL_KEYS),
    "one_key_twice": (URDU, {"marked": [2, 2]}, None),
    "source_has_a_picture": (URDU, {"needs_figure": True}, Reason.NEEDS_FIGURE),
    "given_figure": (URDU, {"question": "دی گئی شکل میں کتنے دائرے ہیں؟"}, Reason.NEEDS_FIGURE),
    "in_the_form_of": (URDU, {"question": "پانی کس شکل میں ملتا ہے؟"}, None),
    "about_pictures": (URDU, {"question": "تصویر لگانے کا ٹیگ <img> کہاں آتا ہے؟"}, None),
    "russian_figure": (KAZAKH, {"question": "Что изображено на рисунке?"}, Reason.NEEDS_FIGURE),
    "kazakh_figure": (KAZAKH, {"question": "Суретте қай мүше көрсетілген?"}, Reason.NEEDS_FIGURE),
    "describes": (KAZAKH, {"question": "Романда суреттелген қала:"}, None),
    "rock_drawings": (KAZAKH, {"question": "Кто чаще всего встречается на рисунках Тамгалы?"}, None),
    "missing_couplet": (URDU, {"question": "اس شعر میں کون سی صنعت استعمال ہوئی ہے؟"}, Reason.NEEDS_PASSAGE),
    "couplet_runs_on": (URDU, {"question": "اس شعر کا شاعر کون ہے دل ناداں تجھے ہوا کیا ہے"}, None),
    "couplet_first": (URDU, {"question": "دل ناداں تجھے ہوا کیا ہے اس شعر میں ردیف ہے"}, None),
    "defines_a_couplet": (URDU, {"question": "اس شعر کا نام بتائیں جس میں تخلص ہو"}, None),
    "missing_text": (KAZAKH, {"question": "Мәтін бойынша кейіпкер кім?"}, Reason.NEEDS_PASSAGE),
    "text_is_there": (KAZAKH, {"question": "Асан келді.\n\nМәтін бойынша кейіпкер кім?"}, None),
    "english": (URDU, {"question": "Which city is the largest?", "options": CITIES}, Reason.FOREIGN_PROSE),
    "english_with_honorific": (
        URDU,
        {"question": "Ali (رضی اللہ عنہ) lived in:", "options": CITIES},
        Reason.FOREIGN_PROSE,
    ),
    "english_sum": (URDU, {"question": "What is 2 + 2?", "options": list("1234")}, Reason.FOREIGN_PROSE),
    "translation_into_urdu": (URDU, {"question": "The colour of the sky"}, None),
    "translation_into_english": (URDU, {"question": "لاہور کے ہجے کیا ہیں؟", "options": CITIES}, None),
    "formula": (URDU, {"question": "sin x + cos x + tan x = ____", "options": list("1234")}, None),
    "code": (URDU, {"question": "for (int i = 0; i < 3; i++) print(i);", "options": list("1234")}, None),
    "lost_character": (URDU, {"question": "پا\N{REPLACEMENT CHARACTER}ستان کب بنا؟"}, Reason.DAMAGED_TEXT),
    "lost_kazakh_letters": (KAZAKH, {"options": [*WORDS, "?аза?стан"]}, Reason.DAMAGED_TEXT),
    "questions_without_spaces": (KAZAKH, {"question": "Кто ведёт «Что?Где?Когда?»"}, None),
    "shifted_labels": (KAZAKH, {"options": ["бір", "А) бір", "В) екі", "С) үш"]}, Reason.DAMAGED_TEXT),
}


@pytest.mark.parametrize(("profile", "row", "reason"), CASES.values(), ids=CASES.keys())
def test_structure_keeps_or_explains(profile, row, reason):
    result = check_structure(make_items(row | {"location": "bank.csv, line 2"}), profile)

    assert result.kept.height == (0 if reason else 1)
    assert result.verdicts["reason"].to_list() == ([reason] if reason else [])
    assert all(detail.startswith("bank.csv, line 2: ") for detail in result.verdicts["detail"])


def test_each_row_gets_its_own_detail():
    items = make_items({"options": WORDS[:2]}, {}, {"options": [*WORDS, "үш"]}, {"marked": [0, 3]})

    assert check_structure(items, KAZAKH).verdicts.select("source_id", "detail").rows() == [
        ("0", "it has 2 options, not 4 or 5"),
        ("2", '"үш" is there twice'),
        ("3", "options 1, 4 are marked"),
    ]


WATER = ["H<sub>2</sub>O", "CO<sub>2</sub>", "NaCl", "O<SUB>3</SUB>"]
TAGS = {
    "formulas": ("Формула воды:", WATER, ["Формула воды:", "H₂O", "CO₂", "NaCl", "O₃"]),
    "powers": ("2<sup>3</sup> < x<sup>k+1</sup>?", WORDS, ["2³ < x^{k+1}?", *WORDS]),
    "isotope": ("Что такое <sup>14</sup>C в стратегии?", WORDS, ["Что такое ¹⁴C в стратегии?", *WORDS]),
    "degrees": ("100<sup>o</sup>C и 5<sup>0</sup> F?", WORDS, ["100°C и 5° F?", *WORDS]),
    "no_degrees": ("2<sup>0</sup>Cl, x<sup>0</sup>C, $1^{o}C$?", WORDS, ["2⁰Cl, x⁰C, $1^{o}C$?", *WORDS]),
    "names_html": ("Как записать формулу воды в HTML?", WATER, None),
    "names_tags": ("Где верно расставлены теги?", WATER, None),
    "names_a_browser": ("Что покажет браузер: x<sup>2</sup>?", WORDS, None),
    "other_tag": ("Какая запись верна?", [*WATER[:3], "H<down>2</down>O"], None),
    "unpaired": ("Какая запись верна?", [*WATER[:3], "H<sub>2<sub>O"], None),
    "alone": ("Какая запись верна?", ["<sup>2</sup>", "<sub>2</sub>", "^2", "**2"], None),
    "code": ("Что даёт `x<sup>2</sup>`?", WORDS, None),
    "title": ("Что задаёт заголовок?", ["<title>", "<sup>", "</sub>", "<head>"], None),
}


@pytest.mark.parametrize(("question", "options", "expected"), TAGS.values(), ids=TAGS.keys())
def test_script_tags_are_read_unless_they_are_the_subject(question, options, expected):
    stripped = strip_labels(make_items({"question": question, "options": options}), KAZAKH)

    assert [stripped["question"].item(), *stripped["options"].item()] == (expected or [question, *options])
    assert strip_labels(stripped, KAZAKH).equals(stripped)
