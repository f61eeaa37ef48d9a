"""Read a text file in the encoding that its source names."""

import codecs
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator

from schemas.errors import FileError

# UTF-32's mark begins with UTF-16's.
MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
    codecs.BOM_UTF8: "utf-8-sig",
}


def _check_encoding(name: str) -> str:
    try:
        "a".encode(name)
    except LookupError:
        raise ValueError(f'"{name}" is no encoding; try one such as "cp1251" or "cp1256"') from None
    return name


Encoding = Annotated[str, AfterValidator(_check_encoding)]


def read_text(path: Path, encoding: str) -> str:
    """The file's text, with every line ending as a line feed. A byte order mark overrules `encoding`."""
    with path.open("rb") as file:
        start = file.read(4)
    encoding = next((name for mark, name in MARKS.items() if start.startswith(mark)), encoding)
    try:
        text = path.read_text(encoding=encoding)
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
    else:
        if "\0" not in text[:4]:  # UTF-16 with no mark can pass for UTF-8.
            return text
        line = 1
    raise FileError(
        f"line {line} is not {encoding} text; save the file as UTF-8, or name its code page in the "
        '`encoding` setting, such as encoding = "cp1251" or "cp1256".'
    )
