"""One exam in each format of document, with 500 questions and with ten times as many. Bold type marks each key."""

import zipfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import pymupdf

from benchmarks.bench_readers import Rows, check_keys, make_rows, write_word_body
from benchmarks.harness import Bench, time_call
from pipeline.project import Project
from pipeline.sources import bank
from schemas.project import ProjectSettings

SIZES = (500, 5_000)
LINES_ON_A_PAGE = 40
# Each line's text, and whether it is bold.
Lines = list[tuple[str, bool]]
ODT = """<office:document-content xmlns:office="{0}office:1.0" xmlns:text="{0}text:1.0" xmlns:style="{0}style:1.0"
xmlns:fo="{0}xsl-fo-compatible:1.0"><office:automatic-styles><style:style style:name="True" style:family="text">
<style:text-properties fo:font-weight="bold"/></style:style></office:automatic-styles>
<office:body><office:text>{1}</office:text></office:body></office:document-content>"""


def list_lines(rows: Rows) -> Lines:
    """The exam's lines. Their words have only letters, so no format needs to escape them."""
    lines = []
    for number, row in enumerate(rows, 1):
        lines.append((f"{number}. {row['question']}", False))
        options = zip("ABCD", row["options"], strict=True)
        lines += [(f"{letter}) {option}", letter == row["answer"]) for letter, option in options]
    return lines


def _write_text(path: Path, lines: Lines) -> None:
    # Plain text has no bold type.
    path.write_text("".join(f"{'*' * bold}{text}\n" for text, bold in lines), encoding="utf-8")


def _write_markdown(path: Path, lines: Lines) -> None:
    path.write_text("".join(f"{'**' * bold}{text}{'**' * bold}\n\n" for text, bold in lines), encoding="utf-8")


def _write_docx(path: Path, lines: Lines) -> None:
    paragraphs = (f"<w:p><w:r><w:rPr>{'<w:b/>' * bold}</w:rPr><w:t>{text}</w:t></w:r></w:p>" for text, bold in lines)
    write_word_body(path, "".join(paragraphs))


def _write_odt(path: Path, lines: Lines) -> None:
    body = "".join(f'<text:p><text:span text:style-name="{bold}">{text}</text:span></text:p>' for text, bold in lines)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.text")
        archive.writestr("content.xml", ODT.format("urn:oasis:names:tc:opendocument:xmlns:", body))


def _write_rtf(path: Path, lines: Lines) -> None:
    body = "".join(rf"{{\b{bold:d} {text}}}\par " for text, bold in lines)
    escaped = "".join(char if char.isascii() else rf"\u{ord(char)}?" for char in body)
    path.write_text(rf"{{\rtf1\ansi {escaped}}}", encoding="ascii")


def _write_pdf(path: Path, lines: Lines) -> None:
    fonts = {False: pymupdf.Font("helv"), True: pymupdf.Font("hebo")}
    with pymupdf.open() as document:
        for start in range(0, len(lines), LINES_ON_A_PAGE):
            page = document.new_page()
            writer = pymupdf.TextWriter(page.rect)
            for place, (text, bold) in enumerate(lines[start : start + LINES_ON_A_PAGE]):
                writer.append((40, 90 + 16 * place), text, font=fonts[bold], fontsize=8)
            writer.write_text(page)
        document.save(path)


FORMATS: dict[str, Callable[[Path, Lines], None]] = {
    "txt": _write_text,
    "md": _write_markdown,
    "docx": _write_docx,
    "odt": _write_odt,
    "rtf": _write_rtf,
    "pdf": _write_pdf,
}


def run(bench: Bench) -> None:
    """Time the way from a file to its questions, and check every key."""
    rows, folder = make_rows(bench, max(SIZES)), bench.make_folder()
    project = Project(folder, ProjectSettings(name="p", profile="kazakh", sources=[{"name": "s", "adapter": "bank"}]))
    for suffix, write in FORMATS.items():
        name, before = f"exam.{suffix}", None
        read = partial(bank.read, bank.Settings(name="s", adapter="bank", path=name), project)
        for size in SIZES:
            write(folder / name, list_lines(rows[:size]))
            timing = time_call(check_keys(read, rows[:size]), rounds=1 if before else 2)
            bench.record(f"{name}, {size:,} questions", timing, "a tenth as many" if before else "", before)
            before = timing
