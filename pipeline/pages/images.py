"""Page images: drawn once, kept in build/pages/, and drawn again whenever one is missing."""

import io
from functools import cache
from importlib.metadata import version
from pathlib import Path

from normalization import scripts
from pipeline.documents import lines
from pipeline.documents.formats.pdf.child_process import PdfError, call_isolated
from pipeline.pages.stored_replies import ReplyStore
from pipeline.project import Project
from pipeline.tables.receipts import locate_table
from pipeline.util.files import digest_path, digest_value, replacing
from schemas.replies import Classification, Edge

DRAW_PAGE = "pipeline.pages.drawing:draw_page"
DEGREES_ANTICLOCKWISE = {"top": 0, "right": 90, "bottom": 180, "left": 270}


@cache
def digest_code() -> str:
    """Changes whenever a page might be drawn or read differently."""
    formats = sorted((Path(lines.__file__).parent / "formats").rglob("*.py"))
    code = [*sorted(Path(__file__).parent.glob("*.py")), *formats, Path(lines.__file__), Path(scripts.__file__)]
    return digest_value([*map(digest_path, code), version("pymupdf"), version("pillow")])[:16]


def describe_worker(folder: Path) -> tuple[str, str | None]:
    """What a cluster's workers must have in common with the build: this code, and the project at the same path."""
    return digest_code(), digest_path(folder / "project.toml")


def locate_cache(project: Project) -> Path:
    """The folder of the images and layers that today's code has made."""
    return project.build / "pages" / digest_code()


def locate_image(cache: Path, key: str) -> Path:
    """Where the image of the page "sha256/number" is kept."""
    return cache / f"{key}.jpg"


def save_image(path: Path, jpeg: bytes) -> None:
    """Write an image so that no reader sees half of it."""
    with replacing(path, durable=False) as draft:
        draft.write_bytes(jpeg)


def load_image(image: Path, pdf: Path, page: int, top_edge: Edge = "top", longest: int | None = None) -> bytes:
    """A JPEG with the text upright, and with no side over `longest`."""
    if not image.exists():
        save_image(image, call_isolated(DRAW_PAGE, pdf, page)[0])
    if top_edge == "top" and not longest:
        return image.read_bytes()
    from PIL import Image

    with Image.open(image) as picture:
        if longest:
            # Decoding at half size is four times as fast, and on most pages already small enough.
            picture.draft(None, (picture.width // 2, picture.height // 2))
            picture.thumbnail((longest, longest))
        jpeg = io.BytesIO()
        picture.rotate(DEGREES_ANTICLOCKWISE[top_edge], expand=True).save(jpeg, "JPEG", quality=90)
    return jpeg.getvalue()


def find_top_edge(store: ReplyStore, key: str | None) -> Edge:
    """A page may have been scanned on its side, which only the classifier can tell."""
    classification = store.find(Classification, key)
    return classification.top_edge if classification else "top"


def render_for_display(project: Project, source: str, source_id: str, page: int) -> bytes | None:
    """A JPEG of the page that an item came from. None if the last build knows no such page."""
    import polars as pl

    table = locate_table(project, "render", "pages")
    if not table.exists():
        return None
    page_id = f"{source_id.partition('-')[0]}-p{page}"
    rows = pl.scan_parquet(table, glob=False).filter(source=source, source_id=page_id)
    for sha256, path, read_as in rows.select("sha256", "path", "read_as").collect().iter_rows():
        image = locate_image(locate_cache(project), f"{sha256}/{page}")
        # A file that has been replaced since the build would show some other page.
        if image.exists() or digest_path(project.folder / path) == sha256:
            try:
                return load_image(image, project.folder / path, page, find_top_edge(ReplyStore(project), read_as))
            except PdfError:
                return None
    return None
