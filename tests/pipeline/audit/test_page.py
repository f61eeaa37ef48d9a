import csv
import json

import polars as pl
import pytest

from pipeline.html import cards
from pipeline.util.spreadsheets import guard_text
from tests.helpers import write_jsonl
from tests.pages import MARKUP, check_readable, open_page, open_sections
from tests.pipeline.audit.test_command import CAPITAL, CITIES, MIXED, ROWS, ask

MORE_ROWS = [
    ask("all_empty", "Келесі белгі қандай?", ["", "", "", ""]),
    ask("two_empty", "Қатарды жалғастырыңыз", ["", "Т", "Ж", ""]),
    ask(MARKUP, f"{MARKUP}  нені шығарады?", ["=1+1", "=1+1", MARKUP, "-5"], answer="C"),
    ask("formula", r"$\frac{1}{2}$ санын табыңыз", ["бір", "бір", "екі", "үш"]),
]


@pytest.fixture
def write_page(imtihan, tmp_path):
    def write(rows, *arguments):
        file, path = write_jsonl(tmp_path / "exam.jsonl", rows), tmp_path / "pages/audit.html"
        return path, json.loads(imtihan("audit", file, "--language", "kk", "--json", "-o", path, *arguments).out)

    return write


def read_csv(page, name):
    with page.expect_download() as download:
        page.click(f"#finding-{name} [data-download]")
    assert download.value.suggested_filename == f"{name}.csv"
    with download.value.path().open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


@pytest.mark.browser
def test_the_page_has_every_case_whole_with_its_fault_marked(write_page, browser):
    path, audit = write_page([*ROWS, *MORE_ROWS])

    with open_page(browser, path) as page:
        open_sections(page)

        def read(finding, selector):
            return page.locator(f"#finding-{finding} {selector}").all_text_contents()

        for name, finding in audit["findings"].items():
            assert read(name, "article header code") == [row for case in finding["cases"] for row in case["rows"]]
        assert read("leaks", ".options span") == CITIES + CITIES[::-1]
        assert read("conflicting_keys", ".key span") == CITIES[1:3]
        assert read("conflicting_keys", "mark") == [":"]
        assert read("mixed_words", ".word") == [f"{MIXED} → кітап"]
        assert set(read("mixed_words", "mark:not(.new)")) == {"i"}
        assert read("mixed_words", ".swap") == ["latin small letter i → cyrillic small letter byelorussian-ukrainian i"]
        assert len(read("empty_option", ".empty")) == 6
        assert audit["findings"]["option_count"]["rows"] == ["three"]
        assert audit["findings"]["repeated_option"]["rows"] == ["twice", MARKUP, "formula"]
        assert read("repeated_option", ".key span")[1] == MARKUP
        assert read("repeated_option", "mfrac") == ["12"]

        row = read_csv(page, "repeated_option")[1]
        assert [row[name] for name in ("id", "A", "C", "D", "key")] == [MARKUP, "'=1+1", MARKUP, "'-5", "C"]
        assert [(row["case"], row["split"]) for row in read_csv(page, "leaks")] == [("1", "test"), ("1", "dev")]
        assert read_csv(page, "mixed_words")[0]["after"] == "кітап"
        assert read_csv(page, "html_entities")[0]["after"] == "«Медеу» мұз айдыны қайда?"
        check_readable(page)


@pytest.mark.browser
def test_the_csv_guards_text_as_our_other_spreadsheets_do(write_page, browser):
    texts = ["=A1", " +1", "@x", "\tx", "1-2", "۱/۲", "007", "1e5", "1" * 12, "12", 'a "b",\nc', "x=1"]
    path, _ = write_page(
        [ask(number, f"{number} нешеге тең?", [text], None) for number, text in enumerate(texts)] + ROWS[:1]
    )

    with open_page(browser, path) as page:
        open_sections(page)
        written = [row["A"] for row in read_csv(page, "no_key")[: len(texts)]]

    assert written == pl.select(guard_text(pl.lit(pl.Series(texts)))).to_series().to_list()


@pytest.mark.browser
def test_a_long_finding_is_whole_however_it_is_stored(write_page, browser, monkeypatch):
    monkeypatch.setattr(cards, "CHUNK_ROWS", 31)
    monkeypatch.setattr(cards, "PLAIN_BYTES", 0)
    path, _ = write_page([ask(f"n{number}", CAPITAL) for number in range(450)])

    with open_page(browser, path) as page:
        open_sections(page)
        for left in (250, 50):
            page.get_by_text(f"Show more ({left} rows left)").click()
        page.wait_for_selector(".more", state="hidden")

        assert page.locator(".group").count() == 1
        assert page.locator("article code").all_text_contents() == [f"n{number}" for number in range(450)]
        assert len(read_csv(page, "duplicates")) == 450


@pytest.mark.browser
def test_doubts_and_overlaps_are_shown_with_whole_rows(write_page, browser, tmp_path):
    opinion = {"id": "largest", "model": "m", "answer": CITIES[3], "confidence": "certain"}
    answers = write_jsonl(tmp_path / "answers.jsonl", [opinion])
    other = write_jsonl(tmp_path / "other.jsonl", [ask("largest", CAPITAL[:-1])])
    path, _ = write_page([ROWS[0], ROWS[2]], "--answers", answers, "--against", other)

    with open_page(browser, path) as page:
        open_sections(page)

        assert CITIES[3] in page.inner_text("#finding-doubted_keys .remark")
        assert page.locator("#finding-overlaps .text p").all_text_contents() == [CAPITAL, CAPITAL[:-1]]
        named = [(row["benchmark"], row["id"]) for row in read_csv(page, "overlaps")]
        assert named == [("this", "capital"), ("other", "largest")]


@pytest.mark.parametrize("row", [ask(1, CAPITAL), ask(1, "", []), ask(1, "?" * 10**6)], ids=range(3))
def test_any_benchmark_gets_a_page_that_does_not_name_its_folder(write_page, tmp_path, row):
    page = write_page([row])[0].read_text(encoding="utf-8")

    assert "<b>1</b>row read" in page and tmp_path.name not in page


def test_the_page_never_replaces_the_benchmark(imtihan, tmp_path):
    file = write_jsonl(tmp_path / "exam.jsonl", ROWS)
    before = file.read_bytes()

    assert ".html" in imtihan("audit", file, "--language", "kk", "-o", file, fails=True).err
    assert file.read_bytes() == before
