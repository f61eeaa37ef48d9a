from collections import defaultdict

import pytest
from hypothesis import given
from hypothesis import strategies as st

from normalization.labels import Kind, Labeller, _list_senses
from schemas.errors import UserError
from schemas.labels import LabelOverrides, Taxonomy
from schemas.settings import parse
from tests.helpers import KAZAKH, URDU

UR, KK = Labeller(URDU.labels), Labeller(KAZAKH.labels)

URDU_CASES = {
    "General Mathematics SSC Part-II (10th Class)": ("mathematics", "SSC-II"),
    "ریاضی ایس ایس سی I": ("mathematics", "SSC-I"),
    "Riyazi jamat nahum": ("mathematics", "SSC-I"),
    "کیمیا جماعت ۱۰": ("chemistry", "SSC-II"),
    "نفسیات سال دوم": ("psychology", "HSSC-II"),
    "طب\N{ARABIC LETTER YEH}ع\N{ARABIC LETTER YEH}ات": ("physics", None),
    "\N{RIGHT-TO-LEFT MARK}مطالعۂ پاکستان": ("pakistan studies", None),
    "Physcis 9th": ("physics", "SSC-I"),
    "Chemestry Inter Part II": ("chemistry", "HSSC-II"),
    "Biolgy FSc 1st year": ("biology", "HSSC-I"),
    "F.Sc. (Pre-Medical) Biology Part 2": ("biology", "HSSC-II"),
    "Pol. Sci. XI": ("civics", "HSSC-I"),
    "pakStudies9th": ("pakistan studies", "SSC-I"),
    "Past%20Papers/11th%20Class/Computer/2024/a.pdf": ("computer science", "HSSC-I"),
    "C:\\papers\\Pak_Studies_IX_2019.pdf": ("pakistan studies", "SSC-I"),
    "Urdu/Grammar": ("urdu grammar", None),
    "Urdu General Knowledge": ("general knowledge", None),
    "Urdu (Lazmi) HSSC-I": ("urdu literature", "HSSC-I"),
    "Physics (English Medium) 10": ("physics", None),
    "Physics 10": ("physics", "SSC-II"),
    "Science MCQs in Urdu": ("general science", None),
    "Maths (Science Group)": ("mathematics", None),
    "Physical Education": ("health and physical education", None),
    "Home Economics": ("professional studies", None),
    "Hoem Ecnomics": ("professional studies", None),
    "Clothing and Textile": ("professional studies", None),
    "Home > Economics": ("economics", None),
    "Commercial Geography": ("commerce", None),
    "9th century Islamic history": ("islamic studies", None),
}
KAZAKH_CASES = {
    "Биология 9-сынып": ("Biology", "High School"),
    "Қазақстан тарихынан ҰБТ сұрақтары": ("Kazakh History", "High School"),
    "Казакстан тарихы": ("Kazakh History", None),
    "Тесты по истории Казахстана, 10 класс": ("Kazakh History", "High School"),
    "Дүние жүзі тарихы": ("World History", None),
    "Мат. сауаттылық": ("Math Literacy", None),
    "\N{LATIN CAPITAL LETTER X}имия": ("Chemistry", None),
    "Фезика (қазақ тілінде)": ("Physics", None),
    "по русскому языку": ("Russian Language", None),
    "Уголовное право, 2 курс": ("Jurisprudence", "University"),
    "Құқықтану": ("Jurisprudence", None),
    "Құқық негіздері": ("Law", None),
    "Государство и право": ("State and Law", None),
    "Law (High School in kaz)": ("Law", "High School"),
    "Finance, Credit, Insurance (University in rus)": ("Finance, Credit, Insurance", "University"),
    "Высшая математика": ("Math", None),
    "Геометрия 7 класс": ("Math", None),
}


@pytest.mark.parametrize(
    ("labeller", "text", "expected"),
    [*((UR, *case) for case in URDU_CASES.items()), *((KK, *case) for case in KAZAKH_CASES.items())],
    ids=[*URDU_CASES, *KAZAKH_CASES],
)
def test_subject_and_level_are_read(labeller, text, expected):
    assert (labeller.find_subdomain(text), labeller.find_level(text)) == expected


NO_SUBJECT = (
    (UR, "Soil Science|Data Science|Social Science|Science and Technology|Science & Maths|Special Education|Ecology"),
    (UR, "Physiology|Metaphysics|Martial Arts|Urdu Medium|Urdu MCQs|Civics/Geography|Special Studies|Geo Science"),
    (UR, "Board of Intermediate and Secondary Education|Punjab|Sindhi Adab|Is it true|معاشرت|تاریخ|"),
    (KK, "История|Литература|Физическая культура|Физиология|Геология|Информация|Правка|Русский язык и литература"),
)


@pytest.mark.parametrize(("labeller", "text"), [(one, text) for one, texts in NO_SUBJECT for text in texts.split("|")])
def test_a_near_miss_is_unknown(labeller, text):
    assert (labeller.find_subdomain(text), labeller.is_excluded(text)) == (None, False)


LEVELS = {
    "SSC-I": "9th|IX|9|9.0|۹|Matric Part 1|جماعت نہم|Class9|SSC-I 2nd Annual|Class 9 Chapter 10|Matrik Part-I",
    "SSC-II": "Chapter 9 Class 10|Class X-II|میٹرک پارٹ ٹو|Matric 2nd year|SSC-ll",
    "HSSC-I": "HSSC-I|H.S.S.C. Part-I|1st year|۱۱ویں جماعت|Intermediate Part-I (11th Class)",
    "HSSC-II": "Inter Part II|Grade XII|ایف ایس سی حصہ دوم",
    None: "SSC|Group-II|SSC Paper-II|Part 1|2019|Paper Code 5471|2021-09-10|10th May|Chapter 10|Test 9|X-rays|Class 8|"
    "Class 9-10|9th & 10th|SSC-I/II|Matric Part 1 & 2|SSC-II (9th)|BSc 1st year|SSC 1st Annual|Matrix Part 1|"
    "SSC 9-10|Test 10 Class 9|8th & 9th class",
}


@pytest.mark.parametrize(("text", "level"), [(t, level) for level, texts in LEVELS.items() for t in texts.split("|")])
def test_a_level_is_never_invented(text, level):
    assert UR.find_level(text) == level


@pytest.mark.parametrize(
    ("level", "expected"), [(None, "SSC-I"), ("SSC", "SSC-I"), ("10th", "SSC-II"), ("Class 8", None), ("IX-X", None)]
)
def test_the_subject_gives_a_level_only_when_the_level_text_names_none(level, expected):
    assert UR.find_level(level, "Physics 9th") == expected


@pytest.mark.parametrize("text", ["English Compulsory", "Arabic 10th", "پنجابی", "English/Grammar"])
def test_the_papers_omissions_are_excluded(text):
    assert (UR.find_subdomain(text), UR.is_excluded(text)) == (None, True)


@pytest.mark.parametrize(("profile", "labeller", "count"), [(URDU, UR, 26), (KAZAKH, KK, 27)])
def test_every_name_reads_back_in_every_language(profile, labeller, count):
    assert len(labeller.domains) == count
    for names, find in ((labeller.domains, labeller.find_subdomain), (profile.labels.levels, labeller.find_level)):
        for name in names:
            native = [labeller.translate(name, language) for language in profile.languages]
            assert name not in native
            assert {find(text) for text in (name.upper(), *native)} == {name}
            assert labeller.translate(name, "xx") == name


@pytest.mark.parametrize(("profile", "labeller"), [(URDU, UR), (KAZAKH, KK)])
def test_no_shipped_phrase_has_two_meanings(profile, labeller):
    meanings = defaultdict(set)
    for templates, sense in _list_senses(profile.labels):
        for key in (key for template in templates for key in labeller._speller.expand(template)):
            meanings[key].add((sense.kind, None if sense.kind in (Kind.COURSE, Kind.PART) else sense.names))

    assert {key: found for key, found in meanings.items() if len(found) > 1} == {}


OVERRIDES = LabelOverrides(
    subjects={"Astronomy": "General Science", "Science": "biology", "C++": "computer science", "Qanoon": "law [9]"},
    levels={"Foundation": "ssc-i", "1": "SSC-I", "1st year": ""},
    exclude=("Botany", "Ethics"),
    subdomains={"Law [9]": "social sciences", "Law / Civics {y}": "Other", "Persian": "Humanities"},
)
OWN = Labeller(URDU.labels, OVERRIDES)


@pytest.mark.parametrize(
    ("text", "subdomain", "excluded", "level"),
    [
        ("ASTRONOMY 10th", "general science", False, "SSC-II"),
        ("Science", "biology", False, None),
        ("Soil Science", None, False, None),
        ("c++", "computer science", False, None),
        ("C#", None, False, None),
        ("Qanoon", "Law [9]", False, None),
        ("law / civics {y}", "Law / Civics {y}", False, None),
        ("9th Persian", "Persian", False, "SSC-I"),
        ("Botany", None, True, None),
        ("Biology Foundation", "biology", False, "SSC-I"),
        ("اخلاقیات", None, True, None),
        ("1", None, False, "SSC-I"),
        ("Physics Test 1", "physics", False, None),
        ("Physics 1st year", "physics", False, None),
    ],
)
def test_overrides_come_first(text, subdomain, excluded, level):
    assert (OWN.find_subdomain(text), OWN.is_excluded(text), OWN.find_level(text)) == (subdomain, excluded, level)


def test_domains_follow_the_overrides():
    assert OWN.domains["Law [9]"] == "Social Sciences"
    assert "ethics" not in OWN.domains


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ({"subjects": {"x": "biolgy"}}, 'not a subdomain; did you mean "biology"'),
        ({"levels": {"x": "HSC-II"}}, 'not a level; did you mean "HSSC-II"'),
        ({"subdomains": {"x": "Humanity"}}, 'not a domain; did you mean "Humanities"'),
    ],
)
def test_an_override_that_points_nowhere_is_refused(overrides, message):
    with pytest.raises(UserError, match=message):
        Labeller(URDU.labels, LabelOverrides(**overrides))


def test_a_few_lines_make_a_taxonomy():
    labeller = Labeller(Taxonomy(subdomains={"math": {"domain": "STEM", "aliases": ["गणित"]}}, levels={"Upper": {}}))

    assert (labeller.find_subdomain("गणित (upper)"), labeller.find_level("गणित (upper)")) == ("math", "Upper")


def test_a_misspelt_word_list_is_refused():
    with pytest.raises(UserError, match='did you mean "class"'):
        parse(Taxonomy, {"filler": ["{clas} 9"], "words": {"class": ["grade"]}}, "profile")


def test_the_nearest_subdomains_start_with_those_named():
    assert UR.find_nearest("Civics/Geography")[:2] == ["civics", "geography"]
    assert UR.find_nearest("Biochemistry")[0] == "chemistry"


PIECES = st.sampled_from([*URDU_CASES, *KAZAKH_CASES, *"/\\%&+#{}<>-", "and", "%ff", "0" * 600]) | st.text(max_size=8)


@given(st.lists(PIECES, max_size=6).map(" ".join), st.sampled_from([UR, KK, OWN]))
def test_any_text_gives_a_known_label_or_none(text, labeller):
    assert labeller.find_subdomain(text) in (None, *labeller.domains)
    assert labeller.find_level(text) in (None, *URDU.labels.levels, *KAZAKH.labels.levels)
    assert set(labeller.find_nearest(text)) <= set(labeller.domains)


@given(st.text(min_size=1))
def test_any_label_can_be_overridden(text):
    labeller = Labeller(URDU.labels, LabelOverrides(subjects={text: "ethics"}))

    assert labeller.find_subdomain(text) == "ethics"
