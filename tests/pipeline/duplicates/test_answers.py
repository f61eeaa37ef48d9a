import pytest
from hypothesis import given
from hypothesis import strategies as st

from normalization.profiles import load_profile
from pipeline.duplicates import find_conflicts, means_same
from tests.helpers import KAZAKH, URDU, make_items

EDITS = {
    "spacing": ("سر سید احمد خان", "سرسید احمدخان", True),
    "spelling": ("مائٹوکانڈریا", "مائیٹوکونڈریا", True),
    "number_word": ("تین", "۳", True),
    "unit": ("6 سم", "6cm", True),
    "subscripts": ("H₂SO₄", "$H_2SO_4$", True),
    "flattened_power": ("ms−2", "ms^-2", True),
    "fraction": ("½", r"\frac{1}{2}", True),
    "sign": ("-2", "2", False),
    "charge": ("Cl-", "Cl", False),
    "number": ("1992ء", "1922ء", False),
    "decimal_point": ("2.5", "25", False),
    "exponent": ("10⁶", "106", False),
    "other_exponent": ("x²", "x³", False),
    "brackets": ("(a+b)²", "a+b²", False),
    "set_sign": ("B ∩ A", "B ∪ A", False),
    "case": ("Co", "CO", False),
    "negation": ("برابر", "برابر نہیں", False),
    "negating_prefix": ("ارادی عضلات", "غیرارادی عضلات", False),
    "sugar_and_enzyme": ("مالٹوز", "مالٹیز", False),
    "gender": ("لڑکے", "لڑکی", False),
    "grammar_word": ("کا", "کو", False),
    "added_word": ("وزیر اعظم", "نائب وزیر اعظم", False),
    "vowel": ("عالِم", "عالَم", False),
    "bare_marks": ("؟", "!", False),
}


@pytest.mark.parametrize(("a", "b", "same"), EDITS.values(), ids=EDITS.keys())
def test_means_same(a, b, same):
    assert (means_same(a, b, URDU), means_same(b, a, URDU)) == (same, same)


SCRIPT_EDITS = {
    "chinese_spacing": ("zh", "社会主义 初级阶段", "社会主义初级阶段。", True),
    "chinese_character": ("zh", "社会主义初级阶段", "社会主义高级阶段", False),
    "thai_tone": ("th", "ข้าว", "ข่าว", False),
    "hindi_prefix": ("hi", "सुरक्षित", "असुरक्षित", False),
    "tamil_virama": ("ta", "பல்", "பல", False),
    "ring_for_a_degree": ("ur", "0 \N{COMBINING RING ABOVE}C", "0 C", True),
    "mean": ("ur", "x\N{COMBINING MACRON}", "x", False),
    "russian_stress": ("ru", "пе\N{COMBINING ACUTE ACCENT}чень", "печень", True),
}


@pytest.mark.parametrize(("language", "a", "b", "same"), SCRIPT_EDITS.values(), ids=SCRIPT_EDITS)
def test_means_same_in_other_scripts(language, a, b, same):
    assert means_same(a, b, load_profile(language)) == same


@given(st.text(r"\{}^_$()-+.,/ 0129xAa²½ّاےدوفرکس", max_size=25), st.text(max_size=12), st.sampled_from([URDU, KAZAKH]))
def test_any_text_means_itself_and_not_its_negation(formula, text, profile):
    assert means_same(formula + text, formula + text, profile)
    assert not means_same(formula, f"not {formula}", profile)


LAHORE = (["لاہور", "کراچی", "پشاور", "کوئٹہ"], 0)
CONFLICTS = {
    "reordered": ([LAHORE, (["کراچی", "لاہور", "پشاور", "کوئٹہ"], 1)], False),
    "respelt": ([LAHORE, (["کراچی", "ملتان", "لا ہور۔", "سکھر"], 2)], False),
    "no_key": ([LAHORE, (LAHORE[0], None)], False),
    "same_letter": ([LAHORE, (["کراچی", "لاہور", "پشاور", "کوئٹہ"], 0)], True),
    "answer_replaced": ([LAHORE, (["ملتان", "کراچی", "پشاور", "کوئٹہ"], 0)], True),
    "third_copy": ([LAHORE, LAHORE, (LAHORE[0], 2)], True),
    "near_option_is_another_option": ([(["Co", "CO", "Cu", "C"], 0), (["Co", "CO", "Cu", "C"], 1)], True),
    "longer_option_is_another_option": ([(["ایشیا", "وسطی ایشیا"], 0), (["ایشیا۔", "وسطی ایشیا"], 1)], True),
    "catch_all_reworded": ([(["1", "2", "کوئی نہیں"], 2), (["1", "2", "ان میں سے کوئی بھی نہیں"], 2)], False),
    "none_is_not_all": ([(["1", "2", "ان میں سے کوئی نہیں"], 2), (["1", "2", "یہ تمام"], 2)], True),
    "through_a_second_wording": ([([text, "ایک ماہ"], 0) for text in ("دوسال", "دو سال", "2 سال")], False),
    "first_three": ([(["سرخ", "سبز", "زرد", text], 3) for text in ("پہلے تینوں", "یہ تمام")], False),
    "another_letter_name": ([([f"وٹامن {name}", "لوہا"], 0) for name in ("بی", "ڈی")], True),
    "pointer_to_all": ([(["سرخ", "سبز", "زرد", "الف، ب اور ج"], 3), (["سرخ", "سبز", "زرد", "یہ تمام"], 3)], False),
}


@pytest.mark.parametrize(("copies", "differ"), CONFLICTS.values(), ids=CONFLICTS.keys())
def test_conflicts_are_judged_on_answer_text(copies, differ):
    rows = [{"options": options, "answer": answer, "item_id": "group"} for options, answer in copies]
    items = make_items({"answer": 1, "item_id": "alone"}, *rows)

    assert find_conflicts(items, URDU).to_list() == (["group"] if differ else [])
