"""Where a question came from: a link to its web page, or the picture of its PDF page."""

import re
from threading import Lock

from fastapi import HTTPException, Response

from pipeline.annotation.store import Row
from pipeline.project import Project

# MuPDF must not run in two threads at once.
DRAWING = Lock()


def describe_origin(copy: str | None, row: Row, project: Project) -> Row | None:
    """What there is to show, without the copy's id."""
    # A source could also give `javascript:` or a file's path, and a table may have a column of page numbers.
    linked = re.match(r"https?://[^\s/]", row.get("url") or "", re.IGNORECASE)
    name = (copy or "").partition(":")[0]
    scanned = row.get("page") and any(s.name == name and s.adapter == "pdf" for s in project.settings.sources)
    origin = {"url": row["url"]} if linked else {}
    return origin | ({"document": row["document"], "page": row["page"]} if scanned else {}) or None


def send_scan(copy: str | None, row: Row, project: Project) -> Response:
    if not copy or "page" not in (describe_origin(copy, row, project) or {}):
        raise HTTPException(404)
    from pipeline.pages.images import render_for_display  # Loads MuPDF, which only projects with PDFs need.

    source, _, source_id = copy.partition(":")
    with DRAWING:
        image = render_for_display(project, source, source_id, row["page"])
    if not image:
        raise HTTPException(404)
    kind = "png" if image.startswith(b"\x89PNG") else "jpeg"
    return Response(image, media_type=f"image/{kind}", headers={"Cache-Control": "private, max-age=86400"})
