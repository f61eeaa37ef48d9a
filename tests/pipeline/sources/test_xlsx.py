import io
import zipfile
from datetime import date

import openpyxl
import pytest
import xlsxwriter
from PIL import Image

from pipeline.sources import table
from pipeline.sources.table.number_formats import show_number
from schemas.errors import UserError
from tests.reading import read_source, summarize

HEADER = ["Question", "A", "B", "C", "D", "Answer", "Subject", "Checked"]
ROW = ["Қайсы?", "a", "b", "c", "d", "B"]


def read_workbook(folder, edit, **settings):
    """A title, the header and three rows. `edit` changes the sheet; the first question is in row 4."""
    with xlsxwriter.Workbook(folder / "a.xlsx") as book:
        sheet = book.add_worksheet("Bio")
        sheet.write(0, 0, "Class 9")
        for number, row in enumerate([HEADER, ROW, ROW, ROW], 2):
            sheet.write_row(number, 0, row)
        edit(book, sheet)
    return read_source(table, folder, path="a.xlsx", **settings)


def test_cells_read_as_they_show(tmp_path):
    def edit(book, sheet):
        up, down = (book.add_format({"font_script": script}) for script in (1, 2))
        sheet.write_rich_string("A4", "10", up, "-", up, "3", " H", down, "2", "O x", up, "k+1")
        for cell, value, code in (("B4", 7, "000"), ("C4", 1.5, "0.00"), ("D4", 0.25, "0%"), ("E4", 1947, "General")):
            sheet.write(cell, value, book.add_format({"num_format": code}))

    rows = read_workbook(tmp_path, edit)

    assert summarize(rows)[0] == ("10⁻³ H₂O x^{k+1}", ["007", "1.50", "25%", "1947"], [1])
    assert rows["location"][0] == "a.xlsx, sheet Bio, row 4"


FORMATS = {
    ("0.30000000000000004", "General"): "0.3",
    ("1E-5", "General"): "0.00001",
    ("6.02E+23", "General"): "6.02E+23",
    ("6.02E+23", "0.00E+00"): "6.02E+23",
    ("-1234.5", "#,##0.00;[Red]-#,##0.00"): "-1,234.50",
    ("2.5", "0"): "3",
    ("1.5", "0.0#"): "1.5",
    ("0.125", "0.0%"): "12.5%",
    ("1.5", "# ?/?"): "1 1/2",
    ("1500000", '#,##0,"K"'): "1,500K",
    ("1500000", '0.0,,"M"'): "1.5M",
    ("-5", "0;(0)"): "(5)",
    ("-5", '0" up";-0" down"'): "-5 down",
    ("0", '0;-0;"zero"'): "zero",
    ("0", "0.0;-0.0;0;@"): "0",
    ("5", '0" kg"'): "5 kg",
    ("5", "[$Rs-420] 0"): "Rs 5",
}


@pytest.mark.parametrize(("stored", "code"), FORMATS)
def test_number_formats(stored, code):
    assert show_number(stored, code) == FORMATS[stored, code]


@pytest.mark.parametrize(("stored", "code"), [("-5", "0;[Red]0"), ("5", '[>3]"big";0'), ("0", "0;-0;;@")])
def test_a_format_that_hides_the_value_holds_its_row(stored, code):
    assert show_number(stored, code).reason == "damaged_text"


def test_hidden_rows_and_sheets_are_held(tmp_path):
    def edit(book, sheet):
        sheet.set_row(4, options={"hidden": True})
        old = book.add_worksheet("Old")
        old.write_row(0, 0, HEADER)
        old.write_row(1, 0, ROW)
        old.hide()

    assert read_workbook(tmp_path, edit)["reason"].to_list() == [None, "hidden_row", None, "hidden_row"]
    assert read_workbook(tmp_path, edit, sheet="Old")["reason"].to_list() == [None]


@pytest.mark.parametrize("style", [{"bold": True}, {"bg_color": "yellow"}, {"font_color": "red"}])
@pytest.mark.parametrize(
    ("cells", "settings", "keys"),
    [
        ("C4 E5 B6", {}, [1, 3, 0]),
        ("C4", {}, [None] * 3),
        ("B4 B5 B6", {}, [None] * 3),
        ("C5", {"answer": "first"}, [0, None, 0]),
    ],
)
def test_a_style_is_a_key_only_in_nearly_every_row(tmp_path, style, cells, settings, keys):
    def edit(book, sheet):
        sheet.write_column("F3", ["Note", "", "", ""], book.add_format())
        for cell in cells.split():
            sheet.write(cell, "set apart", book.add_format(style))

    assert read_workbook(tmp_path, edit, **settings)["answer"].to_list() == keys


REPLACED = {
    "date": (
        lambda book, sheet: sheet.write("C5", date(2026, 1, 5), book.add_format({"num_format": "d-mmm"})),
        "date_cell",
    ),
    "built_in_date": (lambda book, sheet: sheet.write("C5", 46027, book.add_format({"num_format": 16})), "date_cell"),
    "ratio_as_time": (
        lambda book, sheet: sheet.write("E5", 0.04, book.add_format({"num_format": "[h]:mm"})),
        "date_cell",
    ),
    "sum": (lambda _, sheet: sheet.write_formula("C5", "=-2+3", value=1), "damaged_text"),
    "error": (lambda _, sheet: sheet.write_formula("C5", "=-x", value="#NAME?"), "damaged_text"),
    "date_in_an_unused_column": (
        lambda book, sheet: sheet.write("H5", 46027, book.add_format({"num_format": 14})),
        None,
    ),
    "looked_up_text": (lambda _, sheet: sheet.write_formula("C5", "=C4", value="b"), None),
}


@pytest.mark.parametrize(("edit", "reason"), REPLACED.values(), ids=REPLACED)
def test_a_cell_that_the_spreadsheet_replaced_holds_its_row(tmp_path, edit, reason):
    rows = read_workbook(tmp_path, edit)

    assert rows["reason"].to_list() == [None, reason, None]
    assert not reason or rows["detail"][1].startswith('a.xlsx, sheet Bio, row 5: "')


@pytest.mark.parametrize("place", ["insert_image", "embed_image"])
def test_a_row_with_a_picture_needs_a_figure(tmp_path, place):
    Image.new("L", (8, 8)).save(tmp_path / "a.png")
    rows = read_workbook(tmp_path, lambda _, sheet: getattr(sheet, place)(4, 7, str(tmp_path / "a.png")))

    assert rows["needs_figure"].to_list() == [False, True, False]


def test_a_merged_cell_belongs_to_each_of_its_rows(tmp_path):
    rows = read_workbook(tmp_path, lambda _, sheet: sheet.merge_range("G4:G5", "Биология"))

    assert rows["subject"].to_list() == ["Биология", "Биология", None]


def test_every_sheet_is_read_or_reported(tmp_path):
    def edit(book, _):
        book.add_worksheet("Empty")
        book.add_worksheet("Notes").write(0, 0, "Checked in May")
        more = book.add_worksheet("More")
        more.write_row(0, 0, HEADER)
        more.write_row(1_000_000, 0, ROW)

    assert read_workbook(tmp_path, edit)["reason"].to_list() == [None, None, None, "no_questions", None]
    assert read_workbook(tmp_path, edit, sheet="More").height == 1
    with pytest.raises(UserError, match='did you mean "More"'):
        read_workbook(tmp_path, edit, sheet="Mor")


def test_another_writers_workbook(tmp_path):
    book = openpyxl.Workbook()
    for row in (HEADER, ["?", 1, 2.5, True, "NA", "d"], ["?", "=1/2", 2, 3, 4, "A"]):
        book.active.append(row)
    book.save(tmp_path / "a.xlsx")

    assert summarize(read_source(table, tmp_path, path="a.xlsx")) == [
        ("?", ["1", "2.5", "TRUE", "NA"], [3]),
        "damaged_text",
    ]


LAUGHS = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
BOMBS = {
    "packed": ("<a>" + "<b/>" * 2_000_000 + "</a>", "past the limit"),
    "entities": (f'<!DOCTYPE a [<!ENTITY e0 "ha">{LAUGHS}]><a>&e9;</a>', "damaged"),
}


@pytest.mark.parametrize(("xml", "message"), BOMBS.values(), ids=BOMBS)
def test_a_file_that_unpacks_without_end_is_refused(tmp_path, xml, message):
    read_workbook(tmp_path, lambda *_: None)
    whole = zipfile.ZipFile(io.BytesIO((tmp_path / "a.xlsx").read_bytes()))
    with zipfile.ZipFile(tmp_path / "a.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        for name in whole.namelist():
            archive.writestr(name, xml if name.endswith("sheet1.xml") else whole.read(name))

    with pytest.raises(UserError, match=message):
        read_source(table, tmp_path, path="a.xlsx")
