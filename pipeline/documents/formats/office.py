"""Open the XML inside DOCX and XLSX files, within limits.

Spreadsheet and document libraries hand back plain values, in which 10² reads 102, and equations, pictures and
list numbers are gone. The readers need those, so they walk the XML.
"""

import posixpath
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from xml.etree.ElementTree import Element, ParseError, iterparse
from zipfile import BadZipFile, ZipFile

from pipeline.util import limits
from schemas.errors import FileError
from schemas.ledger import Reason

DAMAGE = (BadZipFile, zlib.error, EOFError, ParseError, LookupError, ValueError, ArithmeticError, RuntimeError)


@contextmanager
def open_package(path: Path) -> Iterator["Package"]:
    """Open an office file. If it turns out to be damaged while the block runs, raise a FileError that says so."""
    try:
        with ZipFile(path) as archive:
            yield Package(archive)
    except DAMAGE:
        kind = path.suffix[1:].upper()
        raise FileError(f"it is damaged, has a password or is no {kind} file; open it and save it again.") from None


class Package:
    """The ZIP archive of an office file. It counts the bytes that it unpacks, and refuses to pass the limits."""

    def __init__(self, archive: ZipFile) -> None:
        self.archive, self.unpacked = archive, 0

    def stream(self, part: str, most: int = limits.MAX_UNPACKED_BYTES) -> Iterator[Element]:
        """Each element as it ends, with no namespace in its tag. Clear the large ones after use."""
        # zipfile never yields more than the size that the archive declares.
        entry = self.archive.getinfo(part)
        self.unpacked += entry.file_size
        most = min(most, max(limits.SMALL_PART_BYTES, limits.MAX_PACKING_RATIO * entry.compress_size))
        if entry.file_size > most or self.unpacked > limits.MAX_UNPACKED_BYTES:
            raise FileError(
                f"it unpacks to {self.unpacked:,} bytes or more, which is past the limit for a file of its size; "
                "split it, or save it as text or CSV.",
                Reason.TOO_LARGE,
            )
        tags: dict[str, str] = {}
        with self.archive.open(part) as file:
            for _, element in iterparse(file):
                element.tag = tags.get(element.tag) or tags.setdefault(element.tag, element.tag.rpartition("}")[2])
                yield element

    def parse(self, part: str | None) -> Element:
        """A whole part. One that the package lacks is empty."""
        return list(self.stream(part, limits.MAX_PART_BYTES))[-1] if part else Element("absent")

    def read_links(self, part: str = "") -> dict[str, tuple[str, str]]:
        """The parts that `part` refers to: id -> (kind, part)."""
        folder, name = posixpath.split(part)
        listing = posixpath.join(folder, "_rels", f"{name}.rels")
        if listing not in self.archive.NameToInfo:
            return {}
        return {
            link.attrib["Id"]: (
                link.attrib["Type"].rpartition("/")[2],
                posixpath.normpath(posixpath.join("/", folder, link.attrib["Target"])).lstrip("/"),
            )
            for link in self.parse(listing)
        }

    def find_parts(self, part: str = "") -> dict[str, str]:
        """The parts that `part` refers to, by their kind, such as "styles"."""
        return dict(self.read_links(part).values())


def get_attribute(element: Element | None, name: str = "val") -> str | None:
    """An attribute in any namespace: strict and transitional Office files use different ones."""
    if element is not None:
        for key, value in element.items():
            if key.rpartition("}")[2] == name:
                return value
    return None
