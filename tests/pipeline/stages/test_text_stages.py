"""Properties of characters, punctuation and structure together."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from normalization import clean, trace
from normalization.cleaning import make_rulebook
from pipeline.cleaning.characters import clean_characters
from pipeline.cleaning.punctuation import clean_punctuation
from pipeline.cleaning.structure import check_structure, strip_labels
from pipeline.tables.fields import list_fields
from schemas.tables import CHANGES
from tests.helpers import KAZAKH, URDU, make_items
from tests.normalization.test_cleaning import REPAIRS, UNTOUCHED

STAGES = (clean_characters, clean_punctuation, check_structure)
KNOWN = [case[2] for case in REPAIRS] + [text for texts in UNTOUCHED.values() for text in texts]
PIECES = [
    *" \n\t\r_.…۔-—ـ?,؟،:;“”’‘«»\"'()$\\&#=+12xaBciIXХІРсغيكهةَِّٔاﷲﻻ\u200c\u200f\u00a0\u00ad\f",
    *(
        "  ",
        "___",
        "...",
        "۔۔۔",
        "””",
        "کتاب",
        "ہے",
        "сөз",
        "век",
        "word",
        "&#1740;",
        "&amp;",
        "1. ",
        "A) ",
        "if x:\n ",
    ),
]
texts = st.lists(st.sampled_from(PIECES) | st.sampled_from(KNOWN) | st.text(max_size=2), max_size=8).map("".join)
profiles = pytest.mark.parametrize("profile", [URDU, KAZAKH], ids=["urdu", "kazakh"])


def clean_table(items, profile):
    return clean_punctuation(clean_characters(items, profile).kept, profile).kept


@profiles
@given(st.lists(texts, min_size=10, max_size=20))
def test_cleaning_twice_equals_cleaning_once(profile, some):
    assert [trace(clean(text, profile), profile) for text in some] == [[]] * len(some)


@profiles
@given(st.lists(texts, min_size=10, max_size=20))
def test_columns_agree_with_the_plain_rules(profile, some):
    items = make_items({"question": some[0], "options": some[1:]})

    assert list_fields(clean_table(items, profile)).to_list() == [clean(text, profile) for text in some]


@profiles
def test_each_sign_covers_its_rule(profile):
    column = list_fields(make_items({"options": KNOWN}))
    for rule in make_rulebook(profile.text).everything:
        assert [text for text in column.filter(~column.str.contains(rule.sign)) if rule.fix(text) != text] == []


ATOMS = [
    "x²",
    "10⁻³",
    "H₂SO₄",
    "½",
    "√µg",
    "1,000",
    "2.5",
    "f(a, b)",
    "{1, 2, ...}",
    r"\frac{a}{b}",
    "a_1",
    "A'",
    "π",
    "?",
]
formulas = st.lists(st.sampled_from(ATOMS), min_size=1, max_size=5).flatmap(
    lambda atoms: st.sampled_from([" + ", " - ", " = ", " × ", "/", ", ", " < "]).map(
        lambda sign: "y = " + sign.join(atoms)
    )
)


@pytest.mark.parametrize(
    ("language", "frame"), [("ur", "اگر {} ہو تو  كيا ہوگا ?"), ("kk", "Егер  {} болса, мәнi қандай?")]
)
@given(formulas, st.sampled_from(["{}", "${}$"]))
def test_formulas_survive(language, frame, formula, wrapping):
    formula = wrapping.format(formula)

    assert clean(formula, language) == formula
    assert formula in clean(frame.format(formula), language)


@profiles
@given(
    st.sampled_from(["", "7. ", "Q1. (ii) "]),
    st.sampled_from(["{}) ", "({0}) {0}. "]),
    st.lists(texts, min_size=5, max_size=5),
)
def test_the_whole_chain_is_idempotent(profile, number, label, some):
    options = [label.format(letter) + text for letter, text in zip("ABCD", some, strict=False)]
    once = strip_labels(clean_table(make_items({"question": number + some[4], "options": options}), profile), profile)

    assert strip_labels(clean_table(once, profile), profile).equals(once)


def test_changes_tell_each_field_s_story_in_order():
    items = make_items({}, {"question": "3. كون ہے ?", "options": ["A) ایک ", "B) دو", "C) تین", "D) چار"]})
    story = []
    for stage in STAGES:
        result = stage(items, URDU)
        items = result.kept
        story += result.tables["changes"].filter(field="question").rows()

    assert story == [
        ("s:1", "question", "arabic_letters", "3. كون ہے ?", "3. کون ہے ?"),
        ("s:1", "question", "question_mark", "3. کون ہے ?", "3. کون ہے ؟"),
        ("s:1", "question", "space_before_mark", "3. کون ہے ؟", "3. کون ہے؟"),
        ("s:1", "question", "question_number", "3. کون ہے؟", "کون ہے؟"),
    ]
    assert result.tables["changes"].filter(rule="option_label")["field"].to_list() == list("ABCD")


@pytest.mark.parametrize("stage", STAGES)
@pytest.mark.parametrize("size", [0, 1, 3])
def test_stages_keep_the_table_s_shape(stage, size):
    items = make_items({"extra": 1}, {"question": "2. کیا ?  ", "extra": 2}, {"extra": 3}).head(size)
    result = stage(items, URDU)

    assert result.kept.schema == items.schema
    assert result.kept.drop("question").equals(items.drop("question"))
    assert result.tables["changes"].schema == CHANGES
    assert stage(items, URDU, record=False).tables == {}


def test_rows_without_text_do_not_shift_the_options_of_others():
    items = make_items(
        {"options": []}, {"question": None, "options": None}, {"options": [" a", None, "b "]}, {"options": ["c"]}
    )
    cleaned = clean_table(items, URDU)

    assert cleaned["options"].to_list() == [[], [], ["a", None, "b"], ["c"]]
    assert check_structure(cleaned, URDU).verdicts.height == 4
