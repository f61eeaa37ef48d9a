"""Where a question came from: a link to its web page, or the picture of its PDF page."""

import re
from collections.abc import Mapping
from typing import Any

from fastapi import HTTPException, Response

from pipeline.annotation.store.connection import Row
from pipeline.identity.register import find_row_id
from pipeline.pages.images import render_for_display
from pipeline.project import Project


def describe_origin(copy: str | None, row: Mapping[str, Any], project: Project) -> Row | None:
    """What there is to show, without the copy's id."""
    # A source could also give `javascript:` or a file's path, and a table may have a column of page numbers.
    linked = re.match(r"https?://[^\s/]", row.get("url") or "", re.IGNORECASE)
    name = find_row_id(project, copy).partition(":")[0] if copy and row.get("page") else None
    scanned = row.get("page") and any(s.name == name and s.adapter == "pdf" for s in project.settings.sources)
    origin = {"url": row["url"]} if linked else {}
    return origin | ({"document": row["document"], "page": row["page"]} if scanned else {}) or None


def name_page(copy: str, page: int, project: Project) -> tuple[str, str, int]:
    """A value that is the same for all questions of one PDF page. Their ids begin with the PDF's hash."""
    source, _, source_id = find_row_id(project, copy).partition(":")
    return source, source_id.partition("-")[0], page


def send_scan(copy: str | None, row: Mapping[str, Any], project: Project) -> Response:
    """The picture of the PDF page that a copy is on."""
    if not copy or "page" not in (describe_origin(copy, row, project) or {}):
        raise HTTPException(404)
    source, _, source_id = find_row_id(project, copy).partition(":")
    image = render_for_display(project, source, source_id, row["page"])
    if not image:
        raise HTTPException(404)
    return Response(image, media_type="image/jpeg", headers={"Cache-Control": "private, max-age=86400"})
