import polars as pl
import pytest

from normalization.options import is_catch_all, is_none_of_these, names_other_options
from tests.helpers import KAZAKH, URDU

# Whether each is "none of these", a catch-all, and a reference to other options.
NONE, ALL, NAMING, PLAIN = (True, True, False), (False, True, False), (False, False, True), (False, False, False)
CASES = [
    (
        URDU,
        NONE,
        "ان میں سے کوئی نہیں۔|ان میں کوئی بھی نہیں|کوئی نہیں|انمیں سے کو ئی نہیں|درج بالا میں سے کوئی نہیں|None",
    ),
    (URDU, ALL, "یہ تمام|سبھی|مندرجہ بالا تمام|تمام جوابات درست ہیں|یہ تمام عوامل|اوپر والے سب|All of the above"),
    (
        URDU,
        NAMING,
        "a, b دونوں|دونوں (الف) اور (ب)|الف، ب اور ج تینوں|A&B|دونوں|پہلے دو|1 اور 2|الف+ب|Both A and C|i اور ii",
    ),
    (URDU, PLAIN, "سب رس|ماہ تمام|سب سے اوپر|کاسب|کوئی تبدیلی نہیں|a + b|الف لیلیٰ|1,2|نہیں|Allah"),
    (KAZAKH, NONE, "Нет правильного ответа|ни один из перечисленных|Ничего из вышеперечисленного.|Все ответы неверны"),
    (KAZAKH, NONE, "Дұрыс жауабы жоқ|Ешқайсысы|аталғандардың ешқайсысы емес|Жоғарыдағылардың ешбірі дұрыс емес"),
    (
        KAZAKH,
        ALL,
        "Все ответы верны|всё вышеперечисленное|Все перечисленные органы|Барлығы дұрыс|барлық жауаптар дұрыс",
    ),
    (KAZAKH, ALL, "Жоғарыда аталғандардың барлығы|Бәрі|верно все"),
    (
        KAZAKH,
        NAMING,
        "Верны А и Б|оба ответа верны|А және В|А мен Б дұрыс|Екеуі де|первые два|варианты 1, 3|верно а), в)",
    ),
    (KAZAKH, PLAIN, "Со всех сторон|По обе стороны от сердца|Бәрібір|Несовсем|нет|1,5|Витамин А|Все клетки делятся"),
]


@pytest.mark.parametrize(("profile", "kind", "options"), CASES)
def test_options_are_told_apart(profile, kind, options):
    tests = (is_none_of_these, is_catch_all, names_other_options)
    rows = pl.DataFrame({"text": options.split("|")})
    found = rows.with_columns(test(pl.col("text"), profile).alias(test.__name__) for test in tests)

    assert [text for text, *answers in found.rows() if tuple(answers) != kind] == []
