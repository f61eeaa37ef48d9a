"""Turn a file of any supported format into lines of styled text.

Each format has a module here. A module is imported only when a file needs it.
"""

from pathlib import Path

from pipeline.documents.lines import Line
from schemas.errors import FileError

SUFFIXES = (".txt", ".md", ".markdown", ".docx", ".odt", ".rtf", ".pdf")


def read_lines(path: Path, encoding: str = "utf-8") -> list[Line]:
    """Read a document in the format that its suffix names. A file with any other suffix is read as plain text.

    `encoding` is for plain text and Markdown. A file that cannot be read raises `FileError`.
    """
    match path.suffix.lower():
        case ".docx":
            from pipeline.documents.formats.word import read_word

            return read_word(path)
        case ".odt":
            from pipeline.documents.formats.odt import read_odt

            return read_odt(path)
        case ".rtf":
            from pipeline.documents.formats.rtf import read_rtf

            return read_rtf(path)
        case ".pdf":
            from pipeline.documents.formats.pdf.whole_file import read_pdf

            return read_pdf(path)
        case ".md" | ".markdown":
            from pipeline.documents.formats.markdown import read_markdown

            return read_markdown(path, encoding)
        case ".doc":
            raise FileError(".doc files cannot be read; save it as DOCX.")
    from pipeline.documents.formats.text import read_plain_text

    return read_plain_text(path, encoding)
