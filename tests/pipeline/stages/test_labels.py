import tomllib
from pathlib import Path

import pytest

from pipeline.cleaning.labels import MOST_NOTES, label_items
from pipeline.project import Project
from schemas.errors import UserError
from schemas.project import ProjectSettings
from tests.helpers import make_items


def label(*rows, profile="urdu", labels=None, **source):
    sources = [{"name": "s", "adapter": "table", **source}]
    settings = ProjectSettings(name="test", profile=profile, sources=sources, labels=labels or {})
    return label_items(make_items(*rows), Project(Path(), settings))


def test_rows_are_labelled_in_order_or_explained():
    subjects = ["Physics 9th", "Biochemistry", "riazi", None, " ", "English"]
    result = label(*({"subject": subject} for subject in subjects), {"subject": "riazi", "level": "XI"})

    assert result.kept.select("source_id", "domain", "subdomain", "level", "language").rows() == [
        ("0", "STEM", "physics", "SSC-I", "ur"),
        ("2", "STEM", "mathematics", None, "ur"),
        ("6", "STEM", "mathematics", "HSSC-I", "ur"),
    ]
    assert result.verdicts["reason"].to_list() == ["unknown_label"] * 3 + ["excluded_subject"]
    assert result.verdicts["detail"][0].startswith('"Biochemistry"; nearest: chemistry')
    assert 'Source "s" gives no subject for 2 questions' in result.notes[0]


ADVICE = {
    "table": 'to the source, or name its column with columns = { subject = "…" }.',
    "hub": 'to the source, or name its column with columns = { subject = "…" }.',
    "site": "to the source, or point selectors.subject at it.",
    "bank": 'add subject = "…" to the source.',
    "own.py": 'add subject = "…" to the source.',
}


@pytest.mark.parametrize(("adapter", "advice"), ADVICE.items(), ids=ADVICE.keys())
def test_a_missing_subject_names_only_settings_that_the_source_has(adapter, advice):
    assert label({"subject": None}, adapter=adapter).notes[0].endswith(advice)


def test_no_rows_give_no_rows():
    result = label(profile="kazakh")

    assert result.kept.is_empty()
    assert {"domain", "subdomain"} <= set(result.kept.columns)


@pytest.mark.parametrize(
    "subject", ["Biochemistry", 'Biochemistry "\\ [c]\n\x1b\x7f', "\N{RIGHT-TO-LEFT MARK}Civics/Geography"]
)
def test_the_line_in_a_note_settles_its_label(subject):
    (note,) = label({"subject": subject}).notes
    line = note.partition("project.toml: ")[2]

    assert note.isprintable()
    assert label({"subject": subject}, labels={"subjects": tomllib.loads(line)}).kept.height == 1


def test_notes_are_bounded_and_commonest_first():
    result = label(*({"subject": f"Zzz {number}"} for number in [*range(30), 17]))

    assert len(result.notes) == MOST_NOTES + 1
    assert '"Zzz 17" holds 2 questions' in result.notes[0]
    assert "20 more" in result.notes[-1]


def test_a_huge_label_is_held_briefly():
    result = label({"subject": "physics " * 200_000})

    assert result.verdicts["reason"].to_list() == ["unknown_label"]
    assert len(result.verdicts["detail"][0]) + len(result.notes[0]) < 2000


LANGUAGES = {
    "code": ({"language": "ru"}, "ru"),
    "tag": ({"language": "RU-ru"}, "ru"),
    "english_name": ({"language": " Russian"}, "ru"),
    "native_name": ({"language": "Орыс тілі"}, "ru"),
    "source_outranks_text": ({"language": "kaz_Cyrl", "question": "Что это такое?"}, "kk"),
    "kazakh_letters": ({"question": "Өт қай мүшеде түзіледі?"}, "kk"),
    "kazakh_without_its_letters": ({"question": "Абай неше жыл жасады?"}, "kk"),
    "russian_words": ({"language": "", "question": "Сколько бит в байте?"}, "ru"),
    "kazakh_name_in_russian": ({"question": "В какое море впадает река Жайық?"}, "ru"),
    "russian_title_in_kazakh": ({"question": "«Война и мир» романының авторы:"}, "kk"),
    "initials_are_no_words": ({"question": "И. В. Мичурин кім?"}, "kk"),
    "options_decide": ({"question": "Амёба:", "options": ["простейшее", "гриб", "растение", "вирус"]}, "ru"),
    "no_sign": ({"question": "2 + 2 = ?", "options": ["1", "2", "3", "4"]}, "kk"),
}


@pytest.mark.parametrize(("row", "code"), LANGUAGES.values(), ids=LANGUAGES.keys())
def test_language_comes_from_the_source_or_the_words(row, code):
    assert label({"subject": "Math", **row}, profile="kazakh").kept["language"].to_list() == [code]


def test_a_question_without_words_follows_its_source():
    rows = [("a", "2 + 2"), ("a", "Чему равно 3 + 3?"), ("b", "2 + 2"), ("b", "3 + 3 неге тең?")]
    result = label(*({"subject": "Math", "source": s, "question": q} for s, q in rows), profile="kazakh")

    assert result.kept["language"].to_list() == ["ru", "ru", "kk", "kk"]


def test_an_unknown_language_is_held_until_it_is_mapped():
    row = {"subject": "Math", "language": "1"}
    held = label(row, profile="kazakh")

    assert held.verdicts["reason"].to_list() == ["unknown_label"]
    assert "[labels.languages]" in held.notes[0]
    assert label(row, profile="kazakh", labels={"languages": {"1": "ru"}}).kept["language"].to_list() == ["ru"]


def test_a_source_in_another_language_is_refused():
    with pytest.raises(UserError, match='"tr" is not a language of the kazakh profile'):
        label(profile="kazakh", language="tr")


@pytest.mark.parametrize("subject", ["logic", "Astronomy", "z" * 150])
def test_a_subject_that_is_like_none_gets_no_suggestion(subject):
    result = label({"subject": subject})

    assert result.verdicts["detail"][0].endswith("is like no subdomain.")
    assert "nearest" not in result.notes[0]
    assert label({"subject": subject}, labels={"subdomains": {subject: "STEM"}}).kept.height == 1
