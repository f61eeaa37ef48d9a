"""What a file shows beside its text and usual styles must not lead to a wrong key."""

import docx
import polars as pl
import pymupdf
import pytest
from docx.oxml import parse_xml

from pipeline.cleaning.structure import strip_labels
from pipeline.documents.formats import read_lines
from pipeline.documents.parser import parse_document
from tests.helpers import KAZAKH
from tests.pipeline.documents.formats.test_docx import SPACES, paragraph, run
from tests.pipeline.documents.templates import BANK
from tests.pipeline.documents.test_keys import HELD, PLAIN, list_keys

HIDDEN = "<w:vanish/>"
MARKS = {
    "hidden star": lambda text: run(text) + run("*", HIDDEN),
    "hidden line": lambda text: f"{run(text)}</w:p><w:p>{run('right', HIDDEN)}",
    "comment": lambda text: run(text) + '<w:r><w:commentReference w:id="1"/></w:r>',
    "size": lambda text: run(text, '<w:sz w:val="32"/>'),
    "font": lambda text: run(text, '<w:rFonts w:ascii="Arial Black"/>'),
    "capitals": lambda text: run(text, "<w:caps/>"),
}


def parse_word(folder, mark, **settings):
    blocks = ""
    for number, (stem, options, key) in enumerate(BANK, 1):
        blocks += paragraph(f"{number}. {stem}")
        for at, option in enumerate(options):
            blocks += paragraph((mark if at == key else run)(f"{'ABCD'[at]}) {option}"))
    document = docx.Document()
    document.element.body[:0] = list(parse_xml(f"<w:body {SPACES}>{blocks}</w:body>"))
    document.save(folder / "bank.docx")
    return parse_document(read_lines(folder / "bank.docx", "utf-8"), KAZAKH, **settings)


@pytest.mark.parametrize("mark", MARKS.values(), ids=MARKS)
def test_such_a_mark_speaks_against_the_first_option(tmp_path, mark):
    assert set(list_keys(parse_word(tmp_path, mark, first_is_key=True))) == {HELD}


def test_a_link_is_no_key(tmp_path):
    style = '<w:u w:val="single"/><w:color w:val="0563C1"/>'

    document = parse_word(tmp_path, lambda text: f"<w:hyperlink>{run(text, style)}</w:hyperlink>")

    assert [question.marked for question in document.questions] == [[]] * 6


@pytest.mark.parametrize(("circles", "key"), [(0, 0), (1, HELD)])
def test_a_note_on_a_page_speaks_against_the_first_option(tmp_path, circles, key):
    document = pymupdf.open()
    page = document.new_page()
    page.insert_text((50, 130), PLAIN)
    for _ in range(circles):
        page.add_circle_annot((45, 150, 65, 165))
    document.save(tmp_path / "bank.pdf")

    lines = read_lines(tmp_path / "bank.pdf", "utf-8")

    assert set(list_keys(parse_document(lines, KAZAKH, first_is_key=True))) == {key}


def test_initials_after_labels_stay():
    names = ["A. Pope", "B. Jonson", "C. Marlowe", "D. Thomas"]
    items = pl.DataFrame({"id": ["x:1"], "question": ["Who?"], "options": [[f"{n[0]}) {n}" for n in names]]})

    assert strip_labels(items, KAZAKH)["options"].to_list() == [names]
