"""The replies here are model-written examples, not recorded ones."""

from functools import cache

import pytest

from normalization.profiles import load_profile
from normalization.profiles.word_lists import list_languages, load_words
from pipeline.evaluation.letters import LetterReader

OPTIONS = {"A": "12", "B": "15", "C": "18", "D": "21"}

CHOOSE_B = {
    "kls": [r"So we get $\boxed{B}$ in the end.", r"\boxed{\textbf{(B)}\ 15}", r"x = \boxed{15}", "I choose B."],
    "en": ["A is wrong. B is correct.", "The answer is B because A is not odd.", "The best answer would be B"],
    "vi": [
        "Đáp án đúng là B.",
        "Chọn B",
        "Vậy ta chọn đáp án B vì A không đúng.",
        "B là đáp án đúng.",
        "Đáp án A: sai.\nĐáp án B: đúng.\nĐáp án D: sai.",
    ],
    "zh": ["答案是B。", "正确答案为：Ｂ", "故选B．", "【答案】B", "选项A错误，选项B正确。", "答案是B选项，因为A不对"],
    "zh-TW": ["正確答案是(B)"],
    "ja": ["正解はBです。", "Bが正解です。", "答え：「B」"],
    "ko": ["정답은 B입니다.", "정답: B"],
    "th": ["คำตอบที่ถูกต้องคือ B ครับ", "ตอบข้อ B", "คำตอบคือ ข้อ ข"],
    "hi": ["सही उत्तर B है।", "सही उत्तर है: विकल्प (B)", "विकल्प B सही है।", "उत्तर ख है।"],
    "bn": ["সঠিক উত্তর হলো B।"],
    "ar": ["الإجابة الصحيحة هي B.", "الإجابة هي (ب)"],
    "fa": ["پاسخ صحیح گزینه B است.", "گزینه B درست است."],
    "tr": ["Doğru cevap B'dir.", "Cevap B şıkkıdır.", "B seçeneği doğrudur."],
    "es": ["La respuesta correcta es la B.", "La opción B es la correcta."],
    "pt-BR": ["A resposta correta é a letra B.", "A alternativa B está correta."],
    "fr": ["La bonne réponse est la B.", "Réponse : B"],
    "de": ["Die richtige Antwort lautet B.", "B ist richtig."],
    "id": ["Jawaban yang paling tepat adalah B."],
    "ru": ["Правильный ответ — вариант B.", "Я выбираю B"],
}
CHOOSE_NOTHING = {
    "en": [r"\boxed{A} or \boxed{B}", r"\boxed{A = 5}", "If we choose A, the sum is odd.", "A, B are correct."],
    "vi": ["Không chọn B.", "Đáp án A sai.", "Đáp án sai là A.", "Chọn A hoặc B", "Đáp án A. 12\nĐáp án B. 15"],
    "zh": [
        "不选B。",
        "答案不是B。",
        "答案是A或B",
        "答案是A、B。",
        "选项A：太小。\n选项B：太大。",
        "答案是C语言",
        "A正确，B正确。",
    ],
    "ja": ["正解はBではありません。", "答えはAとBです。"],
    "ko": ["정답은 B가 아닙니다."],
    "th": ["คำตอบไม่ใช่ B", "คำตอบคือ A หรือ B"],
    "hi": ["उत्तर B नहीं है।", "उत्तर A या B है।", "गलत उत्तर: A"],
    "tr": ["Cevap B değil."],
    "pt-BR": ["Resposta: A água ferve.", "A resposta não é B."],
    "de": ["Falsche Antwort: B"],
}


@cache
def make_reader(code):
    return LetterReader(load_profile(code))


def list_cases(replies, letter):
    return [(code, reply, letter) for code, texts in replies.items() for reply in texts]


@pytest.mark.parametrize(("code", "reply", "letter"), list_cases(CHOOSE_B, "B") + list_cases(CHOOSE_NOTHING, None))
def test_reply_is_read(code, reply, letter):
    assert make_reader(code).read(reply, OPTIONS) == letter


@pytest.mark.parametrize("code", list_languages())
def test_every_list_gives_and_denies_an_answer(code):
    words, reader = load_words(code), make_reader(code)
    stated = [f"{answer} {words.linking[0]} C." for answer in words.answer] + [f"{verb} C" for verb in words.choose]
    denied = [f"{words.answer[0]} C {word}." for word in (words.negations[0], words.wrong[0])]
    several = f"{words.answer[0]}: A {words.joiners[1]} C"

    assert [reply for reply in stated if reader.read(reply, OPTIONS) != "C"] == []
    assert [reply for reply in (*denied, several) if reader.read(reply, OPTIONS)] == []
