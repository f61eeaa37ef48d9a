from zipfile import ZipFile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipeline.documents.formats import read_lines
from pipeline.documents.formats.text import split_lines
from pipeline.documents.lines import Link
from schemas.errors import FileError
from tests.styled_lines import show

ODT_STYLES = """
<style name="B" family="text"><text-properties font-weight="bold"/></style>
<style name="Up" family="text"><text-properties text-position="super 58%"/></style>
<style name="Down" family="text"><text-properties text-position="-33% 58%"/></style>
<style name="Level" family="text"><text-properties text-position="0% 100%"/></style>
<style name="Red" family="paragraph"><text-properties color="#ff0000"/></style>
<style name="Key" family="paragraph" parent-style-name="Red"><text-properties background-color="#ffff00"/></style>
<list-style name="L">
  <list-level-style-number level="1" num-format="1" num-suffix="."/>
  <list-level-style-number level="2" num-format="а, б, .., аа, аб, ... (ru)" num-suffix=")"/>
</list-style>"""
RTF_HEAD = (
    r"{\rtf1\ansi\ansicpg1252\deff0{\fonttbl{\f0\fcharset0 Arial;}{\f1\fcharset204{\*\panose 02}Arial Cyr;}"
    r"{\f2\fcharset2 Symbol;}{\f3\fcharset134 SimSun;}}{\colortbl;\red255\green0\blue0;\red255\green255\blue0;}"
    r"{\stylesheet{\s0 Normal;}}{\*\generator Any;}{\header Page head\par}"
)


def read(folder, suffix, body):
    path = folder / f"a.{suffix}"
    if suffix == "odt":
        with ZipFile(path, "w") as archive:
            content = f"<doc><automatic-styles>{ODT_STYLES}</automatic-styles><body><text>{body}</text></body></doc>"
            archive.writestr("content.xml", content)
    else:
        path.write_text(RTF_HEAD + body + "}" if suffix == "rtf" else body, encoding="utf-8")
    return read_lines(path)


OPTIONS = "<list><list-item><p>a</p></list-item><list-item><p>b</p></list-item></list>"
CASES = {
    "odt_styles": (
        "odt",
        '<p>a <span style-name="B">b</span></p><p style-name="Key">c</p>',
        ["a [b|b]", "[ff0000 on ffff00|c]"],
    ),
    "odt_scripts": (
        "odt",
        '<p>x<span style-name="Up">2</span>H<span style-name="Down">2</span><span style-name="Level">O</span></p>',
        ["x²H₂O"],
    ),
    "odt_spaces": ("odt", '<p>a<s c="2"/>b<tab/>c<line-break/>d<note><p>no</p></note></p>', ["a  b\tc", "d"]),
    "odt_lists": (
        "odt",
        f'<list style-name="L"><list-item><p>q</p>{OPTIONS}</list-item></list><p>x</p>'
        f'<list style-name="L" continue-numbering="true"><list-item><p>r</p>{OPTIONS}</list-item></list>',
        ["1. q", "а) a", "б) b", "x", "2. r", "а) a", "б) b"],
    ),
    "odt_frames": (
        "odt",
        "<p>a<frame><object/></frame><frame><text-box><p>b</p></text-box></frame></p>",
        ["a<figure>", "b"],
    ),
    "rtf_styles": (
        "rtf",
        r"a {\b b}\par\cf1\highlight2 c\plain  d\ul e\ulnone\par",
        ["a [b|b]", "[ff0000 on ffff00|c] d[u|e]"],
    ),
    "rtf_scripts": ("rtf", r"x{\super 2}H\sub 2\nosupersub O", ["x²H₂O"]),
    "rtf_code_pages": ("rtf", "caf\\'e9 {\\f1\\'e4\\'e0} {\\f2 a} {\\f3\\'d6\n\\'d0}", ["café да α 中"]),
    "rtf_unicode": ("rtf", r"\u1241?\u1241\'3f{\uc0\u1241 }\u-10187?\u-9137?\{\\", ["әәә𝑏{\\"]),
    "rtf_lists": ("rtf", r"{\listtext\b a)\tab}one\par{\pntext\f2\'b7\tab}{\*\pn x}two\par", ["a) one", "• two"]),
    "rtf_hidden": ("rtf", r"a{\v b}{\deleted c}{\footnote d}{\field{\*\fldinst HYPERLINK x}{\fldrslt e}}", ["ae"]),
    "rtf_losses": (
        "rtf",
        r"{\*\shppict{\pict\bin2 }}}}{\nonshppict{\pict 00}}\par{\mmath x}\par\strike a",
        ["<figure>", "<!>", "a<!>"],
    ),
    "md_styles": ("md", "**a** <mark>b</mark> <span style='color: #f00'>c</span>", ["[b|a] [on yellow|b] [ff0000|c]"]),
    "md_lists": ("md", "7. q\n   - [x] a\n   + b\n   - 5.\n\n    c) d", ["7. q", "- [x] a", "+ b", "- 5.", "c) d"]),
    "md_lazy_numbers": ("md", "1. a\n1. b\n1. c", ["1. a", "2. b", "3. c"]),
    "md_bold_label": ("md", "**B)**text", ["[b|B)]text"]),
    "md_separators": ("md", "a\n====\n#b\n\n---", ["a", "====", "#b", "---"]),
    "md_picture": ("md", "a ![](b.png) x<sup>2</sup>", ["a <figure> x²"]),
    "md_code": ("md", "`a*b*`\n```\nif x:\n  *y*\n```", ["`a*b*`", "if x:", "*y*"]),
}


@pytest.mark.parametrize(("suffix", "body", "expected"), CASES.values(), ids=CASES)
def test_a_format_gives_what_its_reader_sees(tmp_path, suffix, body, expected):
    assert show(read(tmp_path, suffix, body)) == expected


@pytest.mark.parametrize(
    "typed",
    [
        r"$a_1*b_2*\{c\}$",
        r"\(x_1\)",
        "2*3*4",
        "2**3**4",
        "__init__",
        "a ____ b ____",
        "<variant>a",
        "A) <b>",
        "A) <br>",
    ],
)
def test_markdown_leaves_formulas_and_code_as_typed(tmp_path, typed):
    assert show(read(tmp_path, "md", typed)) == [typed]


TABLES = {
    "odt": "<table><table-row><table-cell><p>a</p></table-cell><table-cell><p>b</p></table-cell></table-row>"
    "<table-row><table-cell/><table-cell><p>c</p></table-cell></table-row></table><p>d</p>",
    "rtf": r"\trowd\pard\intbl a\cell b\cell\row\trowd\cell c\cell\row\pard d\par",
    "md": "a | b\n-|-\n| | c\n\nd",
}


@pytest.mark.parametrize(("suffix", "body"), TABLES.items(), ids=TABLES)
def test_cells_keep_their_places(tmp_path, suffix, body):
    assert [line.cell for line in read(tmp_path, suffix, body)] == [(0, 0, 0), (0, 0, 1), (0, 1, 1), None]


def test_plain_text_keeps_its_numbers_gaps_and_indents():
    lines = split_lines("a\n  b \n\n\ufeffc")

    assert [(line.text, line.number, line.indent, line.link) for line in lines] == [
        ("a", 1, 0, Link.APART),
        ("b", 2, 2, Link.NEW_LINE),
        ("c", 4, 0, Link.APART),
    ]


REFUSED = {
    "doc": ("doc", "", "save it as DOCX"),
    "cut_rtf": ("rtf", "{a", "cut short"),
    "deep_rtf": ("rtf", "{" * 200, "nested"),
    "deep_odt": ("odt", "<p>" + "<span>" * 200 + "</span>" * 200 + "</p>", "nested"),
    "deep_markdown": ("md", ">" * 200 + "a", "nested"),
    "broken_odt": ("odt", "<p>", "damaged"),
}


@pytest.mark.parametrize(("suffix", "body", "cause"), REFUSED.values(), ids=REFUSED)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, suffix, body, cause):
    with pytest.raises(FileError, match=cause):
        read(tmp_path, suffix, body)


PARTS = {
    "rtf": [
        "{",
        "}",
        r"\par",
        r"\cell",
        r"\row",
        r"\u-1 ",
        r"\u55357 ",
        r"\'",
        r"\'e0",
        r"\*",
        r"\bin9 ",
        r"\f3 ",
        r"\cf9 ",
        "a",
    ],
    "md": ["\n", "- ", "1. ", "**", "_", "|", "-|-", "```", "<b>", "</b>", "<br>", "# ", "> ", "$", "\\", "a", "  "],
}


@pytest.mark.parametrize("suffix", PARTS)
@given(data=st.data())
def test_any_file_gives_lines_or_a_refusal(tmp_path_factory, suffix, data):
    body = "".join(data.draw(st.lists(st.sampled_from(PARTS[suffix]), max_size=30)))
    try:
        lines = read(tmp_path_factory.getbasetemp(), suffix, body)
    except FileError:
        return
    assert all(line.text.encode() and "\n" not in line.text for line in lines)
