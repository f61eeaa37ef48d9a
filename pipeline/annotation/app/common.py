"""Routes for everyone who has a link. No part of a request is ever used as a path."""

from pathlib import Path

from fastapi import APIRouter, HTTPException, Response
from fastapi.responses import RedirectResponse

from pipeline.annotation.app.coordinator import show_overview
from pipeline.annotation.app.site import Anyone
from schemas.annotation import COORDINATOR

router = APIRouter()

MEDIA_TYPES = {".css": "text/css", ".js": "text/javascript"}
STATIC = {file.name: file for file in Path(__file__).with_name("static").iterdir() if file.suffix in MEDIA_TYPES}


@router.get("")
def add_slash(visit: Anyone, token: str) -> Response:
    """Pages link to each other by relative addresses, which need the slash."""
    return RedirectResponse(f"{token}/")


@router.get("/")
def show_home(visit: Anyone) -> Response:
    if visit.person == COORDINATOR:
        return show_overview(visit)
    return visit.site.render("annotate.html", person=visit.person)


@router.get("/static/{name}")
def send_static(visit: Anyone, name: str) -> Response:
    if name not in STATIC:
        raise HTTPException(404)
    return Response(STATIC[name].read_bytes(), media_type=MEDIA_TYPES[STATIC[name].suffix])


@router.get("/font")
def send_font(visit: Anyone) -> Response:
    if visit.site.font is None:
        raise HTTPException(404)
    return Response(visit.site.font, media_type="font/otf", headers={"Cache-Control": "private, max-age=2592000"})
