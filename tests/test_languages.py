"""Profile files for the first release, and those in docs/languages.md, on model-written questions."""

import csv
import json
import re
import shlex

import polars as pl
import pytest

from normalization.profiles import load_profile
from normalization.profiles.word_lists import list_languages
from pipeline.html.display import load_font
from tests.helpers import ROOT, read_jsonl, write_jsonl

PAGE = (ROOT / "docs/languages.md").read_text(encoding="utf-8")
PERSIAN, UZBEK = ((ROOT / f"tests/kept/profiles/{name}.toml").read_text("utf-8") for name in ("persian", "uzbek"))
INIT, *COMMANDS = (
    "imtihan init persian --profile persian.toml",
    "imtihan audit persian/questions.csv --language persian.toml",
    "imtihan clean persian/questions.csv --language persian.toml -o cleaned.csv",
    "imtihan build persian --direct",
)
YEH, KAF, ZWNJ = "\N{ARABIC LETTER YEH}", "\N{ARABIC LETTER KAF}", "\N{ZERO WIDTH NON-JOINER}"
CITIES, NONE = ["تهران", "شیراز", "تبریز", "مشهد"], f"هیچ{ZWNJ}کدام"
RIVERS = ["کارون", "ارس", "اترک", "هیرمند"]

# Id -> question, options, key, subject.
QUESTIONS = {
    "capital": ("پایتخت ایران کدام شهر است؟", CITIES, "الف", "جغرافیا پایه نهم"),
    "copy": (f"۳. پا{YEH}تخت ا{YEH}ران {KAF}دام شهر است ?", CITIES[::-1], "د", "جغرافیا"),
    "typo": ("پایتخت ایران کدام شهرر است", CITIES, "الف", "جغرافیا"),
    "heh": ("دایرة المعارف نخستین بار در کدام شهر به چاپ رسید؟", CITIES, "الف", "جغرافیا"),
    "flows": (f"کدام رود به خلیج فارس می{ZWNJ}ریزد؟", RIVERS, "الف", "جغرافیا"),
    "negated": (f"کدام رود به خلیج فارس نمی{ZWNJ}ریزد؟", RIVERS, "ب", "جغرافیا"),
    "none": ("کدام شهر بندر است؟", [NONE, *CITIES[:3]], "الف", "جغرافیا"),
    "all": ("کدام شهر مرکز استان است؟", ["همه موارد", *CITIES[1:]], "الف", "جغرافیا"),
    "both": ("کدام عدد اول است؟", ["۲", "۳", "الف و ب", "۴"], "ج", "جبر"),
    "labelled": ("مثلث چند ضلع دارد؟", ["۱) سه", "۲) چهار", "۳) پنج", "۴) شش"], "الف", "هندسه"),
    "figure": ("مساحت شکل زیر چقدر است؟", ["۱۰", "۲۰", "۳۰", "۴۰"], "ب", "هندسه"),
    "english": ("Which of these cities is the capital?", ["Tehran", "Shiraz", "Tabriz", "Qom"], "الف", "جغرافیا"),
    "unknown": ("حافظ اهل کجاست؟", CITIES, "ب", "ادبیات"),
} | {
    f"sum{n}": (f"حاصل {n} + {n + 1} چند است؟", [str(2 * n + k) for k in (1, 2, 3, 4)], "الف", "ریاضی")
    for n in range(40)
}


def read_release(project):
    files = (project / "build/release/data").glob("*/*.parquet")
    return {item["id"].partition(":")[2]: item for file in files for item in pl.read_parquet(file).to_dicts()}


def test_persian_needs_only_the_printed_profile(imtihan, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "persian.toml").write_text(PERSIAN, encoding="utf-8")
    imtihan(*shlex.split(INIT)[1:])
    with (tmp_path / "persian/questions.csv").open("a", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(
            [id_, text, *options, *rest, ""] for id_, (text, options, *rest) in QUESTIONS.items()
        )

    audit, clean, _ = (imtihan(*shlex.split(command)[1:]) for command in COMMANDS)

    assert "duplicates: 3 rows, 1 group" in audit.out
    assert "borrowed_letters: 1 row, 3 words" in audit.out
    assert "2 merged, 0 held, 2 dropped" in clean.err
    ledger = pl.read_parquet(tmp_path / "persian/build/ledger.parquet")
    assert dict(ledger.drop_nulls("reason").select("source_id", "reason").rows()) == {
        "copy": "exact_duplicate",
        "typo": "fuzzy_duplicate",
        "figure": "needs_figure",
        "english": "foreign_prose",
        "unknown": "unknown_label",
    }
    items = read_release(tmp_path / "persian")
    for id_, item in items.items():
        question, options, key, _ = QUESTIONS[id_]
        assert item["question"] == question
        right = options[("الف", "ب", "ج", "د").index(key)].removeprefix("۱) ").replace("الف و ب", "A و B")
        assert item["options"][item["correct_key"]] == right
    assert [items["capital"][name] for name in ("subdomain", "level", "language")] == ["geography", "Grade 9", "fa"]
    assert (items["none"]["correct_key"], items["all"]["correct_key"]) == ("D", "D")
    assert list(items["both"]["options"].values()) == ["۲", "۳", "A و B", "۴", None]
    assert {item["correct_key"] for id_, item in items.items() if id_.startswith("sum")} == set("ABCD")
    assert load_font(load_profile("persian.toml")) is None


def test_a_lettered_bank_is_read_by_the_profile_s_words(imtihan, tmp_path):
    (tmp_path / "persian.toml").write_text(PERSIAN, encoding="utf-8")
    bank = "۱. پایتخت ایران کجاست؟\nالف) شیراز\nب) تهران\nج) تبریز\nد) مشهد\nپاسخ: ب\n"
    (tmp_path / "bank.txt").write_text(bank, encoding="utf-8")

    ran = imtihan("audit", tmp_path / "bank.txt", "--language", tmp_path / "persian.toml", "--json")

    assert json.loads(ran.out)["keys"]["counts"] == {"A": 0, "B": 1, "C": 0, "D": 0}


LATIN = [
    ("Oʻzbekiston poytaxti qaysi shahar?", ["Toshkent", "Samarqand", "Buxoro", "Qoʻqon"]),
    ("G‘azna va Farg‘ona qayerda joylashgan?", ["O‘rta Osiyo", "Yevropa", "Afrika", "Ma’lum emas"]),
    ("Qaysi so'z to'g'ri yozilgan?", ["ko`cha yo`li", "ko'cha", "kocha", "kucha"]),
    ("Qaysi shahar Buyuk ipak yoʻlida joylashgan?", ["Xiva", "Oslo", "Lima", "Kito"]),
    ("Qaysi shahar Buyuk ipak yoʻlida joylashmagan?", ["Xiva", "Oslo", "Lima", "Kito"]),
    ("Which of the following is the capital of France?", ["Paris", "Lyon", "Nice", "Lille"]),
    ("Which of the following is not the capital of France?", ["Lyon", "Paris", "Nice", "Lille"]),
    ("What does the Russian word «сорока» mean?", ["A magpie", "A crow", "A. Pushkin", "Vitamin C"]),
    ("Which part of page.php?id=3 is the query?", ["id=3", "page", "a?bb:cc", "*.?xt"]),
    ("2. Dünya Savaşı ne zaman bitti?", ["1945", "1918", "1939", "1950"]),
    ("Fatih kimdir?", ["1. Murad", "2. Mehmed", "3. Selim", "4. Murad"]),
]


@pytest.mark.parametrize("text", ["", '[text]\nletters = "A-Za-z\\u02BB"\n'], ids=["defaults", "with_letters"])
def test_latin_script_is_left_as_typed(imtihan, tmp_path, monkeypatch, text):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "uzbek.toml").write_text(UZBEK + text, encoding="utf-8")
    rows = [
        {"id": n, "question": question, "options": options, "answer": "B" if "shmagan" in question else "A"}
        for n, (question, options) in enumerate(LATIN)
    ]
    write_jsonl(tmp_path / "q.jsonl", rows)
    source = 'name = "q"\nadapter = "table"\npath = "q.jsonl"\nsubject = "Tarix"'
    (tmp_path / "project.toml").write_text(f'name = "uz"\nprofile = "uzbek.toml"\n[[sources]]\n{source}')

    imtihan("clean", "q.jsonl", "--language", "uzbek.toml", "-o", "out.jsonl")
    imtihan("build", ".", "--direct")

    cleaned = read_jsonl(tmp_path / "out.jsonl")
    assert [(row["question"], row["options"], row["outcome"]) for row in cleaned] == [(*row, "kept") for row in LATIN]
    assert {(item["subdomain"], item["language"]) for item in read_release(tmp_path).values()} == {("history", "uz")}
    assert len(read_release(tmp_path)) == len(LATIN)


def test_the_printed_profiles_load(tmp_path):
    for number, text in enumerate(re.findall(r"```toml\n(.*?)```", PAGE, re.DOTALL)):
        (tmp_path / f"{number}.toml").write_text(text, encoding="utf-8")
    finnish, persian = (load_profile(f"{number}.toml", tmp_path) for number in range(2))

    assert (finnish.unlisted, finnish.evaluation.prompts["fi"].answer) == ((), "Vastaus")
    assert (list(persian.labels.subdomains), persian.direction) == (["mathematics", "geography"], "rtl")


def test_the_page_names_every_listed_language():
    assert [code for code in list_languages() if f"`{code}`" not in PAGE] == []
