import io
import random
import subprocess
import sys

import pymupdf
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageDraw

from pipeline.documents.formats.pdf import child_process, opening
from pipeline.pages.drawing import draw_page
from pipeline.pages.images import render_for_display
from pipeline.pages.sizes import MAX_SIDE, MAX_TOKENS, count_tokens, fit_page
from schemas.errors import UserError
from tests.helpers import ROOT, write_jsonl
from tests.papers import make_pdf, write_lines
from tests.projects import make_sums

RUSSIAN = "1. Столица Казахстана?\nА) Астана\nБ) Алматы\nВ) Тараз\nГ) Актау"
ENGLISH = "1. Which of the following is a gas?\nA) Neon\nB) Iron\nC) Salt\nD) Sand"


def draw(tmp_path, content):
    jpeg, is_blank = draw_page(make_pdf(tmp_path / "a.pdf", content), 1)
    return Image.open(io.BytesIO(jpeg)), is_blank


def scanned(paper, ink=None, noise=0):
    def paint(page):
        dice = random.Random(1)
        image = Image.new("L", (400, 560))
        image.putdata([paper + dice.randint(-noise, noise) for _ in range(400 * 560)])
        if ink is not None:
            ImageDraw.Draw(image).text((50, 50), "1. A faint question", ink)
        png = io.BytesIO()
        image.save(png, "PNG")
        page.insert_image(page.rect, stream=png.getvalue(), keep_proportion=False)

    return paint


@given(st.floats(1, 14400), st.floats(1, 14400))
def test_any_page_fits_the_model(width, height):
    size = fit_page(width, height)

    assert max(size) <= MAX_SIDE and count_tokens(*size) <= MAX_TOKENS
    assert max(size) > 0.98 * MAX_SIDE or count_tokens(*size) > 0.95 * MAX_TOKENS


def test_a_poster_is_scaled_to_the_limit(tmp_path):
    image, _ = draw(tmp_path, lambda page: page.set_mediabox(pymupdf.Rect(0, 0, 3400, 1900)))

    assert image.size == fit_page(3400, 1900)


def test_a_rotated_page_is_drawn_as_it_is_shown(tmp_path):
    def sideways(page):
        page.draw_rect((0, 742, 100, 842), fill=(0, 0, 0))
        page.set_rotation(90)

    image, _ = draw(tmp_path, sideways)

    assert image.width > image.height and image.getpixel((20, 20)) < 50


@pytest.mark.parametrize(("colour", "mode"), [((0.3, 0.3, 0.3), "L"), ((1, 0, 0), "RGB")])
def test_only_colour_pages_are_in_colour(tmp_path, colour, mode):
    assert draw(tmp_path, lambda page: page.draw_rect((50, 50, 150, 150), fill=colour))[0].mode == mode


BLANKS = {
    "grainy_paper": (scanned(240, noise=6), True),
    "dark_paper": (scanned(120), True),
    "faint_print": (scanned(245, ink=210), False),
    "light_on_dark": (scanned(20, ink=200), False),
}


@pytest.mark.parametrize(("content", "blank"), BLANKS.values(), ids=BLANKS)
def test_ink_is_judged_against_the_paper(tmp_path, content, blank):
    assert draw(tmp_path, content)[1] == blank


def test_bad_files_are_reported_and_the_others_go_on(papers):
    papers.configure("kazakh")
    whole = papers.add("good.pdf", RUSSIAN).read_bytes()
    papers.add("locked.pdf", RUSSIAN, encryption=pymupdf.PDF_ENCRYPT_AES_256, user_pw="secret")
    papers.add("no_copying.pdf", RUSSIAN, encryption=pymupdf.PDF_ENCRYPT_AES_256, owner_pw="secret")
    files = {
        "html": b"<html><body>404</body></html>",
        "cut": whole[: len(whole) // 2],
        "empty": b"",
        "junk": b"\1" * 99,
    }
    for name, body in files.items():
        (papers.folder / f"papers/{name}.pdf").write_bytes(body)

    papers.read()

    assert {item["document"] for item in papers.questions} == {"good.pdf", "no_copying.pdf"}
    assert papers.reasons == {f"{name}.pdf": "unreadable_file" for name in (*files, "locked")}
    assert "locked.pdf: it needs a password." in [row["detail"] for row in papers.verdicts]


def test_a_file_with_too_many_pages_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(opening, "MAX_PAGES", 2)

    with pytest.raises(child_process.PdfError, match="over 2 pages; split it"):
        opening.count_pages(make_pdf(tmp_path / "a.pdf", 1, 2, 3))


def test_a_page_that_never_ends_is_stopped_and_the_next_is_read(papers, monkeypatch):
    document = pymupdf.open(papers.configure("kazakh").add("a.pdf", "x", RUSSIAN))
    inner = None
    for _ in range(12):
        form = document.get_new_xref()
        uses = f"/Resources<</XObject<</F {inner} 0 R>>>>" if inner else ""
        document.update_object(form, f"<</Type/XObject/Subtype/Form/BBox[0 0 9 9]{uses}>>")
        document.update_stream(form, b"/F Do " * 10 if inner else b"0 0 5 5 re f")
        inner = form
    document.xref_set_key(document[0].xref, "Resources", f"<</XObject<</F {inner} 0 R>>>>")
    document.update_stream(document[0].get_contents()[0], b"/F Do")
    document.saveIncr()
    monkeypatch.setattr(child_process, "MAX_SECONDS", 1)

    papers.read()

    assert papers.reasons == {"a.pdf, page 1": "too_large"} and len(papers.questions) == 1


def test_blanks_and_repeats_cost_nothing(papers, reader, claude):
    first = papers.add("a.pdf", 1, 0, 1, 2)
    (papers.folder / "papers/copy.pdf").write_bytes(first.read_bytes())

    papers.read()

    assert papers.reasons == {
        "a.pdf, page 2": "blank_page",
        "a.pdf, page 3": "repeated_page",
        "copy.pdf": "repeated_page",
    }
    assert sorted(reader.calls) == [("classify", 1), ("classify", 2), ("extract", 1), ("extract", 2)]


def test_a_paid_page_stays_the_original_when_twins_arrive(papers, reader, claude):
    papers.add("z.pdf", 1)
    papers.read()
    (before,) = papers.questions
    for other in range(2, 7):
        papers.add(f"{other}.pdf", 1, other)

    papers.read()

    assert before in papers.questions and reader.calls.count(("extract", 1)) == 1


def test_two_sources_share_a_reading_and_both_get_the_question(papers, reader, claude):
    papers.configure(more='[[sources]]\nname = "other"\nadapter = "pdf"\npath = "b.pdf"').add("a.pdf", 1)
    make_pdf(papers.folder / "b.pdf", 1, 0)

    papers.read()

    assert [item["source"] for item in papers.questions] == ["papers", "other"] and len(reader.calls) == 2


def with_picture(text, area):
    def paint(page):
        page.insert_image(area, pixmap=pymupdf.Pixmap(pymupdf.csGRAY, 2, 2, b"\0\xff\xff\0", 0), keep_proportion=False)
        write_lines(page, text)

    return paint


def invisible(page):
    page.insert_text((60, 60), ENGLISH, render_mode=3)
    page.draw_rect((60, 200, 90, 230), fill=(0, 0, 0))


LAYERS = {
    "scrambled_urdu": ("urdu", "1. اسالم ےک ارکان\nA) ود\nB) نیت\nC) راچ\nD) چناپ", "needs_ocr"),
    "urdu_among_russian": ("kazakh", RUSSIAN + " اسالم", "needs_ocr"),
    "old_urdu_font": ("urdu", "1. Hkw xmQ Zprt vbN\nA) kk\nB) qw\nC) zx\nD) pl", "needs_ocr"),
    "cyrillic_as_latin_1": ("kazakh", RUSSIAN.encode("cp1251").decode("latin-1"), "needs_ocr"),
    "text_over_a_scan": ("kazakh", with_picture(RUSSIAN, (0, 0, 595, 842)), "needs_ocr"),
    "hidden_text": ("kazakh", invisible, "needs_ocr"),
    "english_beside_a_picture": ("urdu", with_picture(ENGLISH, (300, 50, 500, 90)), "needs_ocr"),
    "old_hindi_font": ("hi", "1. Hkkjr jkt/kkuh\nA) fnYyh\nB) eqacbZ\nC) iVuk\nD) t;iqj", "needs_ocr"),
    "english_in_its_own_profile": ("en", ENGLISH, None),
    "english_in_a_hindi_profile": ("hi", ENGLISH, None),
    "turkish": ("tr", "1. Başkent neresi?\nA) Ankara\nB) İzmir\nC) Muş\nD) Van", None),
    "english": ("urdu", ENGLISH, "english_only"),
    "title_page": ("kazakh", "Тестовые задания\nАлматы 2020", "no_questions"),
    "russian": ("kazakh", RUSSIAN, None),
    "latin": ("kazakh", ENGLISH, None),
}


@pytest.mark.parametrize(("profile", "content", "reason"), LAYERS.values(), ids=LAYERS)
def test_with_no_key_only_a_sound_layer_gives_questions(papers, profile, content, reason):
    papers.configure(profile, source="min_items = 0").add("a.pdf", content)

    papers.read()

    assert papers.reasons == ({"a.pdf, page 1": reason} if reason else {})
    assert [item["answer"] for item in papers.questions] == ([] if reason else [None])


def test_a_keyless_build_says_what_a_key_adds_and_then_rests(papers, claude, monkeypatch):
    papers.add("a.pdf", 1, 2)
    monkeypatch.delenv("ANTHROPIC_API_KEY")

    papers.read()
    assert "With ANTHROPIC_API_KEY set, a build would read 2 pages more" in papers.notes
    assert papers.read() == []

    monkeypatch.setenv("ANTHROPIC_API_KEY", claude.key)
    assert papers.read() == ["classify", "extract"] and len(papers.questions) == 2
    assert papers.read() == []


def test_min_items_counts_once_no_page_is_held(papers):
    papers.configure("kazakh", source="min_items = 2").add("a.pdf", RUSSIAN)
    scan = papers.add("b.pdf", 1)
    papers.read()
    scan.unlink()

    with pytest.raises(UserError, match='"papers" gave 1 questions, under its min_items of 2'):
        papers.read()


def test_source_try_never_pays(papers, reader, claude, imtihan):
    papers.configure("kazakh", source='answer = "first"').add("a.pdf", RUSSIAN, 1)

    (line,) = imtihan("source", "try", papers.folder, "papers", "--json").out.splitlines()

    assert '"answer":"A"' in line.replace(" ", "") and reader.calls == []


def test_an_item_leads_back_to_its_page_until_the_file_changes(papers):
    papers.configure("kazakh").add("a.pdf", "Тесты", RUSSIAN, RUSSIAN.replace("1.", "2."))
    papers.read()
    one, two = ((item["source"], item["source_id"], item["page"]) for item in papers.questions)

    assert Image.open(io.BytesIO(render_for_display(papers.project, *one))).format == "JPEG"
    assert render_for_display(papers.project, "papers", "17", 2) is None
    papers.add("a.pdf", 1, 2, 3)
    assert render_for_display(papers.project, *two) is None


def test_a_project_without_pdfs_loads_no_page_library(tmp_path):
    write_jsonl(tmp_path / "a.jsonl", make_sums(1))
    source = '[[sources]]\nname = "a"\nadapter = "table"\npath = "a.jsonl"'
    (tmp_path / "project.toml").write_text(f'name = "t"\nprofile = "urdu"\n{source}')
    script = """
import sys, pathlib
from pipeline import plan, project, runner
opened = project.open_project(pathlib.Path(sys.argv[1]))
for stage in plan.BUILD[1:4]:
    stage.reads(opened), stage.writes(opened)
for stage in plan.BUILD[:4]:
    runner.run_stage(opened, stage)
assert not {"pymupdf", "anthropic", "PIL"} & set(sys.modules)
"""

    subprocess.run([sys.executable, "-c", script, tmp_path], check=True, cwd=ROOT)
