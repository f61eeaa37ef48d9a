import docx
import pytest
from docx.enum.style import WD_STYLE_TYPE
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

from pipeline.documents.formats import read_lines
from pipeline.documents.lines import Link
from schemas.errors import FileError
from tests.styled_lines import show

SPACES = nsdecls("w", "m", "wp")


def run(text, settings=""):
    return f'<w:r><w:rPr>{settings}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def paragraph(text, settings=""):
    return f"<w:p {SPACES}><w:pPr>{settings}</w:pPr>{text if text.startswith('<') else run(text)}</w:p>"


def item(text, name, level):
    return paragraph(text, f'<w:numPr><w:ilvl w:val="{level}"/><w:numId w:val="{name}"/></w:numPr>')


def math(name, **parts):
    inside = "".join(
        f"<m:{part}>{text if '<' in text else f'<m:r><m:t>{text}</m:t></m:r>'}</m:{part}>"
        for part, text in parts.items()
    )
    return f"<m:{name}>{inside}</m:{name}>"


def read(folder, *blocks, formats=()):
    """List 90 has a level for each of `formats`, and list 91 restarts it."""
    document = docx.Document()
    tick = '<w:lvlText w:val="\uf0fc"/><w:rPr><w:rFonts w:ascii="Wingdings"/></w:rPr>'
    levels = "".join(
        f'<w:lvl w:ilvl="{at}"><w:start w:val="1"/><w:numFmt w:val="{form}"/>'
        + (tick if form == "bullet" else f'<w:lvlText w:val="%{at + 1})"/>')
        + "</w:lvl>"
        for at, form in enumerate(formats)
    )
    restart = '<w:lvlOverride w:ilvl="0"><w:startOverride w:val="1"/></w:lvlOverride>'
    for xml in (
        f'<w:abstractNum {SPACES} w:abstractNumId="90">{levels}</w:abstractNum>',
        f'<w:num {SPACES} w:numId="90"><w:abstractNumId w:val="90"/></w:num>',
        f'<w:num {SPACES} w:numId="91"><w:abstractNumId w:val="90"/>{restart}</w:num>',
    ):
        document.part.numbering_part.element.append(parse_xml(xml))
    document.styles.add_style("Up", WD_STYLE_TYPE.CHARACTER).font.superscript = True
    document.styles.add_style("Loud", WD_STYLE_TYPE.PARAGRAPH).font.bold = True
    document.styles.add_style("Right", WD_STYLE_TYPE.PARAGRAPH).base_style = document.styles["Loud"]
    document.element.body.extend(map(parse_xml, blocks))
    document.save(folder / "a.docx")
    return read_lines(folder / "a.docx")


UP, DOWN = '<w:vertAlign w:val="superscript"/>', '<w:vertAlign w:val="subscript"/>'
TICKED = (
    '<w:r><w:fldChar><w:ffData><w:checkBox><w:default w:val="0"/><w:checked/></w:checkBox></w:ffData></w:fldChar></w:r>'
)
RUNS = {
    "superscript": (run("10") + run("-", UP) + run("3 ", UP) + run("m"), "10⁻³ m"),
    "subscript": (run("H") + run("2", DOWN) + run("O, v") + run("орт", DOWN), "H₂O, v_{орт}"),
    "superscript_by_style": (run("x") + run("2", '<w:rStyle w:val="Up"/>'), "x²"),
    "raised": (run("x") + run("2", '<w:position w:val="8"/>'), "x²"),
    "symbol_font": (
        run("a", '<w:rFonts w:ascii="Symbol"/>') + '<w:r><w:sym w:font="Symbol" w:char="F0B3"/></w:r>',
        "α≥",
    ),
    "tick": ('<w:r><w:sym w:font="Wingdings" w:char="F0FC"/></w:r>', "✓"),
    "check_box": (TICKED + run(" yes"), "☒ yes"),
    "hyphen": (f"<w:r><w:noBreakHyphen/></w:r>{run('4')}", "-4"),
    "blank": (run("a") + run("     ", '<w:u w:val="single"/>') + run("b"), "a ____ b"),
    "tracked_changes": (f"<w:del>{run('old')}</w:del><w:ins>{run('new')}</w:ins>" + run("x", "<w:vanish/>"), "new"),
    "link": (f"<w:hyperlink>{run('here')}</w:hyperlink>", "here"),
    "bold_in_two_runs": (run("ri", "<w:b/>") + run("ght", "<w:b/>") + run("!", '<w:b w:val="0"/>'), "[b|right]!"),
    "colour": (run("a", '<w:color w:val="FF0000"/>') + run("b", '<w:color w:val="222222"/>'), "[ff0000|a]b"),
    "highlight": (run("a", '<w:highlight w:val="yellow"/>'), "[on yellow|a]"),
    "shading": (run("a", '<w:shd w:fill="92D050"/>') + run("b", '<w:shd w:fill="FFFFFF"/>'), "[on 92d050|a]b"),
    "fraction": (f"<m:oMath>{math('f', num=math('sSup', e='x', sup='2'), den='2')}</m:oMath>", r"\(\frac{x^{2}}{2}\)"),
    "root": (f"<m:oMath>{math('rad', e=math('d', e='a+b'))}</m:oMath>", r"\(\sqrt{(a+b)}\)"),
    "integral": (f"<m:oMath>{math('nary', sub='0', sup='1', e='x')}</m:oMath>", r"\(\int_{0}^{1} x\)"),
    "plain_equation": ("<m:oMath><m:r><m:t>x=1</m:t></m:r></m:oMath>", "x=1"),
    "bold_equation": ('<m:oMath><m:r><m:rPr><m:sty m:val="bi"/></m:rPr><m:t>x</m:t></m:r></m:oMath>', "[b|x]"),
    "picture": ("<w:r><w:drawing/></w:r>", "<figure>"),
    "old_equation_object": ("<w:r><w:object/></w:r>", "<figure>"),
    "rule": (run("a") + '<w:r><w:drawing><wp:extent cx="5000000" cy="0"/></w:drawing></w:r>', "a"),
    "unknown_equation": (f"<m:oMath>{math('groupChr', e='x')}</m:oMath>", r"\(<!>\)"),
    "equation_field": ("<w:r><w:instrText> EQ \\f(1;2)</w:instrText></w:r>", "<!>"),
    "unknown_dingbat": ('<w:r><w:sym w:font="Wingdings" w:char="F04A"/></w:r>', "<!>"),
    "struck_out": (run("not", "<w:strike/>"), "not<!>"),
}


@pytest.mark.parametrize(("xml", "text"), RUNS.values(), ids=RUNS)
def test_formatting_keeps_its_meaning(tmp_path, xml, text):
    assert show(read(tmp_path, paragraph(xml))) == [text]


def test_a_paragraph_hands_its_style_to_its_runs(tmp_path):
    styled = paragraph(run("a") + run("b", '<w:b w:val="0"/>'), '<w:pStyle w:val="Right"/>')

    assert show(read(tmp_path, styled, paragraph("c", '<w:shd w:fill="FFFF00"/>'))) == ["[b|a]b", "[on ffff00|c]"]


def test_automatic_lists_count_as_word_does(tmp_path):
    places = (90, 0), (90, 1), (90, 1), (90, 2), (90, 0), (90, 1), (91, 0), (90, 0)

    lines = read(tmp_path, *(item("x", *place) for place in places), formats=("decimal", "russianUpper", "bullet"))

    assert [line.label for line in lines] == ["1)", "А)", "Б)", "✓", "2)", "А)", "1)", "2)"]


def test_lines_know_how_they_follow_each_other(tmp_path):
    broken, squashed = run("b") + "<w:r><w:br/></w:r>" + run("c"), '<w:spacing w:line="0" w:lineRule="auto"/>'
    blocks = paragraph("a", '<w:pStyle w:val="Heading1"/>'), paragraph(broken), paragraph("x", squashed), paragraph(" ")

    lines = read(tmp_path, *blocks, paragraph("d"))

    assert [(line.text, line.link) for line in lines] == list(
        zip("abcd", (Link.HEADING, Link.NEW_LINE, Link.SAME_PARAGRAPH, Link.APART), strict=True)
    )


def test_cells_keep_their_places_and_shading(tmp_path):
    wide, shaded = '<w:gridSpan w:val="2"/>', '<w:shd w:fill="00FF00"/>'
    rows = [[("a", wide), ("b", "")], [("c", ""), ("", ""), ("d", shaded)]]
    cells = ("".join(f"<w:tc><w:tcPr>{how}</w:tcPr>{paragraph(text)}</w:tc>" for text, how in row) for row in rows)

    lines = read(tmp_path, f"<w:tbl {SPACES}>{''.join(f'<w:tr>{row}</w:tr>' for row in cells)}</w:tbl>")

    assert show(lines) == ["a", "b", "c", "[on 00ff00|d]"]
    assert [line.cell for line in lines] == [(0, 0, 0), (0, 0, 2), (0, 1, 0), (0, 1, 2)]


def test_a_text_box_is_read_once_after_its_paragraph(tmp_path):
    box = f"<w:txbxContent>{paragraph('inside')}</w:txbxContent>"
    both = f"<w:AlternateContent><w:Choice>{box}</w:Choice><w:Fallback>{box}</w:Fallback></w:AlternateContent>"

    assert show(read(tmp_path, paragraph(f"<w:r>{both}</w:r>{run('before')}"))) == ["before", "inside"]


def test_deep_nesting_is_refused(tmp_path):
    with pytest.raises(FileError, match="nested more than 100 deep"):
        read(tmp_path, f"<w:sdt {SPACES}>{'<w:sdt>' * 150}{paragraph('a')}{'</w:sdt>' * 151}")
