import docx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

from pipeline.sources import bank
from tests.reading import read_source, summarize

SPACES = nsdecls("w", "m")


def run(text, settings=""):
    return f'<w:r><w:rPr>{settings}</w:rPr><w:t xml:space="preserve">{text.replace("<", "&lt;")}</w:t></w:r>'


def paragraph(text, listed=None):
    numbering = f'<w:numPr><w:ilvl w:val="{listed[1]}"/><w:numId w:val="{listed[0]}"/></w:numPr>' if listed else ""
    return f"<w:p {SPACES}><w:pPr>{numbering}</w:pPr>{text if text.startswith(('<w:', '<m:')) else run(text)}</w:p>"


def math(name, **parts):
    inside = "".join(
        f"<m:{part}>{text if '<' in text else f'<m:r><m:t>{text}</m:t></m:r>'}</m:{part}>"
        for part, text in parts.items()
    )
    return f"<m:{name}>{inside}</m:{name}>"


def read_document(folder, blocks, formats=()):
    """List 90 has a level for each of `formats`, and list 91 restarts it."""
    document = docx.Document()
    levels = "".join(
        f'<w:lvl w:ilvl="{at}"><w:start w:val="1"/><w:numFmt w:val="{form}"/><w:lvlText w:val="%{at + 1})"/></w:lvl>'
        for at, form in enumerate(formats)
    )
    restart = '<w:lvlOverride w:ilvl="0"><w:startOverride w:val="1"/></w:lvlOverride>'
    for xml in (
        f'<w:abstractNum {SPACES} w:abstractNumId="90">{levels}</w:abstractNum>',
        f'<w:num {SPACES} w:numId="90"><w:abstractNumId w:val="90"/></w:num>',
        f'<w:num {SPACES} w:numId="91"><w:abstractNumId w:val="90"/>{restart}</w:num>',
    ):
        document.part.numbering_part.element.append(parse_xml(xml))
    document.styles.add_style("Up", docx.enum.style.WD_STYLE_TYPE.CHARACTER).font.superscript = True
    document.element.body.extend(map(parse_xml, blocks))
    document.save(folder / "a.docx")
    return read_source(bank, folder, path="a.docx")


UP, DOWN = '<w:vertAlign w:val="superscript"/>', '<w:vertAlign w:val="subscript"/>'
OPTIONS = {
    "superscript": (run("10") + run("-", UP) + run("3 ", UP) + run("m"), "10⁻³ m"),
    "subscript": (run("H") + run("2", DOWN) + run("O, v") + run("орт", DOWN), "H₂O, v_{орт}"),
    "superscript_by_style": (run("x") + run("2", '<w:rStyle w:val="Up"/>'), "x²"),
    "raised": (run("x") + run("2", '<w:position w:val="8"/>'), "x²"),
    "symbol_font": (
        run("a", '<w:rFonts w:ascii="Symbol"/>') + '<w:r><w:sym w:font="Symbol" w:char="F0B3"/></w:r>',
        "α≥",
    ),
    "hyphen": (f"<w:r><w:noBreakHyphen/></w:r>{run('4')}", "-4"),
    "blank": (run("a") + run("     ", '<w:u w:val="single"/>') + run("b"), "a ____ b"),
    "tracked_changes": (
        f"<w:del>{run('old')}</w:del><w:ins>{run('new')}</w:ins>" + run("hidden", "<w:vanish/>"),
        "new",
    ),
    "link": (f"<w:hyperlink>{run('here')}</w:hyperlink>", "here"),
    "fraction": (f"<m:oMath>{math('f', num=math('sSup', e='x', sup='2'), den='2')}</m:oMath>", r"\(\frac{x^{2}}{2}\)"),
    "root": (f"<m:oMath>{math('rad', e=math('d', e='a+b'))}</m:oMath>", r"\(\sqrt{(a+b)}\)"),
    "integral": (f"<m:oMath>{math('nary', sub='0', sup='1', e='x')}</m:oMath>", r"\(\int_{0}^{1} x\)"),
    "plain_equation": ("<m:oMath><m:r><m:t>x=1</m:t></m:r></m:oMath>", "x=1"),
}


def read_option(folder, xml):
    blocks = [paragraph("<question>q"), paragraph(run("<variant>") + xml), paragraph("<variant>z")]
    return read_document(folder, blocks).row(0, named=True)


@pytest.mark.parametrize(("xml", "text"), OPTIONS.values(), ids=OPTIONS)
def test_formatting_keeps_its_meaning(tmp_path, xml, text):
    row = read_option(tmp_path, xml)

    assert (row["options"], row["reason"], row["needs_figure"]) == ([text, "z"], None, False)


UNREADABLE = {
    "picture": ("<w:r><w:drawing/></w:r>", None, True),
    "old_equation_object": ("<w:r><w:object/></w:r>", None, True),
    "unknown_equation": (f"<m:oMath>{math('groupChr', e='x')}</m:oMath>", "damaged_text", False),
    "equation_field": ("<w:r><w:instrText> EQ \\f(1;2)</w:instrText></w:r>", "damaged_text", False),
    "dingbat": ('<w:r><w:sym w:font="Wingdings" w:char="F0E0"/></w:r>', "damaged_text", False),
    "struck_out": (run("not", "<w:strike/>"), "damaged_text", False),
}


@pytest.mark.parametrize(("xml", "reason", "needs_figure"), UNREADABLE.values(), ids=UNREADABLE)
def test_what_cannot_be_spelt_is_reported(tmp_path, xml, reason, needs_figure):
    row = read_option(tmp_path, xml)

    assert (row["reason"], row["needs_figure"]) == (reason, needs_figure)


def test_automatic_letters_label_the_options(tmp_path):
    question = [
        paragraph("q", (90, 0)),
        *(paragraph(text, (90, 1)) for text in ("-1", "0", "1")),
        paragraph("Ответ: В"),
    ]
    rows = read_document(tmp_path, question * 2, ("decimal", "russianUpper"))

    assert summarize(rows) == [("q", ["-1", "0", "1"], [2])] * 2
    assert rows.select("number", "location").row(1) == ("2", "a.docx, paragraph 6")


def test_automatic_numbers_show_in_statements_but_not_before_tags(tmp_path):
    blocks = [
        paragraph("<question>q", (90, 0)),
        paragraph("x", (91, 0)),
        paragraph("y", (91, 0)),
        paragraph("<variant>1", (90, 0)),
    ]

    assert summarize(read_document(tmp_path, blocks, ("decimal",))) == [("q\n1) x\n2) y", ["1"], [])]


def test_tables_keep_their_rows(tmp_path):
    def tabulate(*rows):
        cells = ("".join(f"<w:tc>{paragraph(text)}</w:tc>" for text in row) for row in rows)
        return f"<w:tbl {SPACES}>{''.join(f'<w:tr>{row}</w:tr>' for row in cells)}</w:tbl>"

    blocks = [paragraph("<question>q"), tabulate(("x", "1"), ("y", "2")), tabulate(("<variant>", "a", "<variant>b"))]

    assert summarize(read_document(tmp_path, blocks)) == [("q\nx | 1\ny | 2", ["a", "b"], [])]
