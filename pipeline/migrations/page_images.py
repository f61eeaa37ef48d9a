"""Format 2 finds a paid reply by its page's image too. The images of format 1 may still be in build/pages/."""

from hashlib import sha256
from pathlib import Path

from pipeline.util.files import write_json


def note_page_images(state: Path) -> None:
    """Record the images of the pages that were paid for, in case a PDF is saved again before the next build.

    Without build/, the next build records them from the PDFs.
    """
    for image in sorted((state.parent / "build" / "pages").glob("*/*/*.jpg")):
        if (state / "replies" / image.parent.name).is_dir():
            note = state / "replies" / "images" / sha256(image.read_bytes()).hexdigest()
            if not note.exists() and any((state / "replies" / image.parent.name).glob(f"{image.stem}.*")):
                write_json(note, f"{image.parent.name}/{image.stem}")
