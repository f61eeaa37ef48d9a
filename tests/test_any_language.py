"""From `imtihan init` to a release with no other file. The questions are model-written."""

import csv

import polars as pl
import pytest
from huggingface_hub import DatasetCard

from pipeline.util.starter_examples import is_starter_example

# Code -> the number before a stem, the stem, options of which the last is "all of these", a subject.
QUESTIONS = {
    "pt-BR": ("3. ", "Qual destes é um metal?", ["Ferro", "Cobre", "Ouro", "Todas as anteriores"], "Química"),
    "hi": ("Q. ", "निम्न में से कौन धातु है?", ["लोहा", "ताँबा", "सोना", "उपर्युक्त सभी"], "रसायन विज्ञान"),
    "zh": ("3、", "下列哪一种是金属？", ["铁", "铜", "金", "以上都是"], "化学"),
    "ar": ("3- ", "أي مما يلي من الفلزات؟", ["الحديد", "النحاس", "الذهب", "جميع ما سبق"], "الكيمياء"),
    "th": ("ข้อ 3. ", "สารใดเป็นโลหะ", ["เหล็ก", "ทองแดง", "ทองคำ", "ถูกทุกข้อ"], "เคมี"),
    # Finnish has no word list.
    "fi": ("", "Mikä näistä on metalli?", ["Rauta", "Kupari", "Kulta", "Kaikki edelliset"], "Chemistry"),
}


@pytest.mark.parametrize("code", QUESTIONS)
def test_a_language_code_is_enough_for_a_release(imtihan, tmp_path, code):
    number, stem, options, subject = QUESTIONS[code]
    imtihan("init", tmp_path, "--profile", code)
    with (tmp_path / "questions.csv").open("a", encoding="utf-8", newline="") as file:
        csv.writer(file).writerow(["own", number + stem, *options, "D", subject, ""])

    imtihan("build", tmp_path, "--direct")

    items = pl.read_parquet(tmp_path / "build/release/data/*/*.parquet").to_dicts()
    [own] = [item for item in items if not is_starter_example(item["question"], item["options"].values())]
    assert len(items) == 9
    assert (own["question"], own["subdomain"], own["language"]) == (stem, "Chemistry", code)
    assert (own["correct_key"], own["options"]["D"], own["length_tier"]) == ("D", options[-1], "short")
    card = DatasetCard.load(tmp_path / "build/release/README.md").data.to_dict()
    assert (card["language"], card.get("language_bcp47")) == ([code[:2]], [code] if "-" in code else None)


def test_an_example_with_other_options_is_the_user_s_own():
    assert is_starter_example("17 × 6 = ؟", ["122", "96", "112", "102", None])
    assert not is_starter_example("17 × 6 = ?", ["92", "102", "112", "122"])
