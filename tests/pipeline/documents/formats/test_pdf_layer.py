"""Text layers, from real PDFs."""

import pymupdf
import pytest

from pipeline.documents.formats import read_lines
from pipeline.documents.formats.pdf.extraction import read_layer
from pipeline.documents.formats.pdf.layer import Layer
from pipeline.documents.formats.pdf.layout import lay_out
from pipeline.documents.lines import Link
from schemas.errors import FileError
from tests.papers import FONT, make_pdf, write_lines
from tests.styled_lines import show

LONG = (
    "a very long line of text that takes up the whole width of the page, and which for that reason has to go on in the"
)


def read(tmp_path, *pages):
    path = make_pdf(tmp_path / "a.pdf", *pages)
    return lay_out({number: Layer.load(read_layer(path, number)) for number in range(1, len(pages) + 1)})


def paint(*steps):
    return lambda page: [write_lines(page, step) if isinstance(step, str) else step(page) for step in steps]


def put(text, x=60, y=60, **style):
    return lambda page: page.insert_text((x, y), text, **style)


def around(words, act):
    return lambda page: act(page, page.search_for(words)[0])


def underline(page, box, y=61.2):
    page.draw_line((box.x0, y), (box.x1, y), width=0.5)


ROW = "A) one B) two C) three"
STYLES = {
    "bold_font": ([put("a", fontname="hebo")], ["[b|a]"]),
    "stroked": ([put("a", render_mode=2)], ["[b|a]"]),
    "drawn_twice": ([put("one"), put("one", 60.3)], ["[b|one]"]),
    "shadow": ([put("one", 61.4, 61.4), put("one")], ["[b|one]"]),
    "colour": ([put("a", color=(1, 0, 0))], ["[ff0000|a]"]),
    "drawn_highlight": (
        [ROW, around("B) two", lambda page, box: page.draw_rect(box, color=None, fill=(1, 1, 0), overlay=False))],
        ["A) one [on ffff00|B) two ]C) three"],
    ),
    "highlight_note": ([ROW, around("two", pymupdf.Page.add_highlight_annot)], ["A) one B) [on ffff00|two ]C) three"]),
    "underline_note": ([ROW, around("two", pymupdf.Page.add_underline_annot)], ["A) one B) [u|two ]C) three"]),
    "struck_by_a_note": ([ROW, around("two", pymupdf.Page.add_strikeout_annot)], [f"{ROW}<!>"]),
    "underlined_label": ([ROW, around("B)", underline)], ["A) one [u|B) ]two C) three"]),
    "underlined_letter": (["milk", around("i", underline)], ["m[u|i]lk<!>"]),
    "double_underline": (
        [
            "It is not so\nA) one two",
            around("not", underline),
            around("not", lambda page, box: underline(page, box, 63)),
        ],
        ["It is [u|not ]so", "A) one two"],
    ),
    "underline_is_no_fraction": (["A) 10\nB) 20", around("A) 10", underline)], ["[u|A) 10]", "B) 20"]),
    "drawn_blank": (["It is\tnow.", lambda page: page.draw_line((82, 61), (185, 61))], ["It is ____ now."]),
    "rule_across": (["one\ntwo", lambda page: page.draw_line((60, 62), (500, 62))], ["one", "two"]),
    "band": (
        [lambda page: page.draw_rect((50, 45, 500, 65), color=None, fill=(1, 0.8, 0.8), radius=0.2), "a"],
        ["[on ffcccc|a]"],
    ),
    "round_frame": ([lambda page: page.draw_rect((50, 45, 500, 65), radius=0.2), "a"], ["a"]),
    "empty_box": (["a", lambda page: page.draw_rect((60, 80, 160, 120))], ["a", "<figure>"]),
    "drawn_bullet": (["a", lambda page: page.draw_circle((50, 56), 3)], ["• a"]),
    "pen": (["a", lambda page: page.add_ink_annot([[(50, 50), (60, 65), (90, 40)]])], ["a"]),
    "label_written_last": ([put("one", 80), put("two", 80, 74), put("A)"), put("B)", 60, 74)], ["A) one", "B) two"]),
    "label_a_little_higher": ([put("one", 75), put("x", 60, 99), put("A)", 60, 58)], ["A) one", "x"]),
    "letters_written_last": ([put("b"), put("d b", 72.2), put("d", 93.6), put("a", 66.1), put("e", 87.5)], ["bad bed"]),
    "tight_lines": ([put("A) 1"), put("B) 2", 60, 69)], ["A) 1", "B) 2"]),
    "box_written_last": ([put("first"), put("third", 60, 120), put("second", 60, 90)], ["first", "second", "third"]),
}


@pytest.mark.parametrize(("steps", "expected"), STYLES.values(), ids=STYLES)
def test_a_page_gives_what_its_reader_sees(tmp_path, steps, expected):
    assert show(read(tmp_path, paint(*steps))) == expected


def test_a_note_is_reported_since_it_may_give_a_key_away(tmp_path):
    path = make_pdf(tmp_path / "a.pdf", "a", paint("a", lambda page: page.add_freetext_annot((90, 50, 200, 70), "B")))

    assert [Layer.load(read_layer(path, number)).has_notes for number in (1, 2)] == [False, True]


LEFT, RIGHT = ["1. One?", "A) a", "B) b", "C) c"], ["2. Two?", "A) d", "B) e", "C) f"]


@pytest.mark.parametrize("order", ["01234567", "45670123", "04152637"])
def test_two_columns_are_read_in_turn_however_they_were_written(tmp_path, order):
    steps = [put((LEFT + RIGHT)[at], 60 + 260 * (at // 4), 60 + 14 * (at % 4)) for at in map(int, order)]

    assert show(read(tmp_path, paint(*steps))) == LEFT + RIGHT


def test_options_in_two_columns_stay_in_their_rows(tmp_path):
    text = "1. One?\nA) a\t\tB) b\nC) c\t\tD) d\n2. Two?\nA) e\t\tB) f\nC) g\t\tD) h"

    assert show(read(tmp_path, text)) == text.replace("\t\t", "\t").split("\n")


def test_a_ruled_table_gives_cells_and_goes_on_over_a_page(tmp_path):
    def tabulate(*rows):
        def draw(page):
            for row, texts in enumerate(rows):
                for column, text in enumerate(texts):
                    left, top = 60 + 100 * column, 200 + 40 * row
                    page.draw_rect((left, top, left + 100, top + 40))
                    page.insert_text((left + 5, top + 14), text)

        return draw

    lines = read(tmp_path, tabulate(("1", "a\nb", "c"), ("2", "d", "f")), tabulate(("", "e", ""), ("3", "g", "h")))

    assert "".join(line.text for line in lines) == "1abc2def3gh"
    assert [line.cell[1:] for line in lines[4:9]] == [(1, 0), (1, 1), (1, 1), (1, 2), (2, 0)]


def test_lines_know_how_they_follow_each_other(tmp_path):
    lines = read(tmp_path, paint(f"{LONG}\nnext one\nshort divi-\nded\n\n\nlater", put("Title", 60, 200, fontsize=16)))

    assert [line.link for line in lines[1:]] == [Link.WRAPPED, Link.NEW_LINE, Link.WRAPPED, Link.APART, Link.HEADING]


@pytest.mark.parametrize("footer", ["{}", "- {} -", "Стр. {} из 9", "{}-бет", "Page {} of 9", "Тесты, лист {}"])
def test_page_numbers_and_running_heads_are_left_out(tmp_path, footer):
    def make_page(number, text):
        def draw(page):
            write_lines(page, footer.format(number + 4), top=810)
            write_lines(page, "Ministry", top=30)
            write_lines(page, text)

        return draw

    assert show(read(tmp_path, *map(make_page, range(3), "abc"))) == ["Ministry", "a", "b", "c"]


@pytest.mark.parametrize("top", ["Answer: B", "Question {}", "===="])
def test_a_line_of_the_questions_is_no_running_head(tmp_path, top):
    pages = [f"{top}\nx{letter}\n\n\n\n\n{top}\ny".format(number, number + 7) for number, letter in enumerate("abc", 1)]

    assert len(read(tmp_path, *pages)) == 12


@pytest.mark.parametrize(("height", "count"), [(30, 0), (155, 3)], ids=["logo", "figure"])
def test_a_drawing_in_one_place_on_every_page(tmp_path, height, count):
    page = paint(put("1. What?", 60, 130), put("A) a", 60, 190), lambda page: page.draw_circle((100, height), 15))

    assert show(read(tmp_path, page, page, page)).count("<figure>") == count


def test_a_background_on_every_page_is_no_scan(tmp_path):
    picture = pymupdf.Pixmap(pymupdf.csGRAY, 2, 2, b"\xf0\xff\xff\xf0", 0)
    pages = [
        paint(lambda page: page.insert_image(page.rect, pixmap=picture, keep_proportion=False), f"{at}. {LONG}\n" * 3)
        for at in (1, 2)
    ]

    assert len(read(tmp_path, *pages)) == 6


def test_a_turned_page_is_read_as_it_is_shown(tmp_path):
    assert show(read(tmp_path, paint(put("a\nb", 60, 700, rotate=90), lambda page: page.set_rotation(90)))) == [
        "a",
        "b",
    ]


def test_an_index_at_full_size_is_seen(tmp_path):
    def draw(page):
        writer, at = pymupdf.TextWriter(page.rect), 60
        for text, baseline in (("What is H", 60), ("2", 63), ("O?", 60)):
            at = writer.append((at, baseline), text, font=FONT, fontsize=11)[1].x
        writer.write_text(page)

    assert show(read(tmp_path, draw)) == ["What is H₂O?"]


def test_a_stacked_fraction_is_never_read_as_two_numbers(tmp_path):
    steps = "How much is", put("1", 120, 53), put("2", 120, 67), lambda page: page.draw_line((119, 56), (127, 56))

    assert all(text.endswith("<!>") for text in show(read(tmp_path, paint(*steps))))


SOUNDNESS = {
    "vietnamese": ("Nước Việt Nam có bao nhiêu tỉnh và thành phố?", True),
    "icelandic": ("Hvað þýðir orðið á íslensku?", True),
    "chinese": ("中国的首都是哪个城市？", True),
    "algebra": ("If a b c and d are real, and m n p are whole, what is x y z?", True),
    "wrong_vietnamese_letter": ("Nƣớc Việt Nam có bao nhiêu tỉnh và thành phố? " * 2, False),
    "lost_vietnamese_letters": ("Vi t Nam c a ch ng t i là m t n c đ p và r t l n", False),
    "old_hindi_font": ("Hkkjr dh jkt/kkuh D;k gS vkSj bl esa dkSu jgrk gS", False),
    "cyrillic_as_latin_1": ("Столица Казахстана?".encode("cp1251").decode("latin-1"), False),
    "arabic_script": ("Столица اسالم", False),
}


@pytest.mark.parametrize(("text", "is_sound"), SOUNDNESS.values(), ids=SOUNDNESS)
def test_only_a_sound_layer_is_read(tmp_path, text, is_sound):
    assert (read_layer(make_pdf(tmp_path / "a.pdf", text), 1) is not None) == is_sound


def test_a_whole_file_shows_where_a_page_could_not_be_read(tmp_path):
    assert show(read_lines(make_pdf(tmp_path / "a.pdf", "1. A", 5, "", "9. B"))) == ["1. A", "<!>", "9. B"]
    with pytest.raises(FileError, match="no text layer"):
        read_lines(make_pdf(tmp_path / "b.pdf", 5))
