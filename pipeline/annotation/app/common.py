"""Routes for everyone who has a link. No part of a request is ever used as a path."""

from pathlib import Path

from fastapi import APIRouter, HTTPException, Response
from fastapi.responses import RedirectResponse

from pipeline.annotation.app.languages import describe_languages
from pipeline.annotation.app.progress import show_progress
from pipeline.annotation.app.site import Anyone, Field
from pipeline.html.display import MATHS_FONT, STYLE, isolate
from schemas.annotation import COORDINATOR

router = APIRouter()

MEDIA_TYPES = {".css": "text/css", ".js": "text/javascript"}
STATIC = {
    file.name: file for file in (STYLE, *Path(__file__).with_name("static").iterdir()) if file.suffix in MEDIA_TYPES
}
KEEP_A_MONTH = {"Cache-Control": "private, max-age=2592000"}


@router.get("")
def add_slash(visit: Anyone, token: str) -> Response:
    """Pages link to each other by relative addresses, which need the slash."""
    return RedirectResponse(f"{token}/")


@router.get("/")
def show_home(visit: Anyone) -> Response:
    """The annotator's page, or the coordinator's Progress page."""
    if visit.person == COORDINATOR:
        return show_progress(visit)
    return visit.site.render("annotate.html", person=visit.person, languages=describe_languages(visit.project))


@router.post("/draw")
def send_drawing(visit: Anyone, text: Field) -> dict[str, str]:
    """The HTML of a text that someone is typing."""
    return {"html": isolate(text, visit.project.profile)}


@router.get("/static/{name}")
def send_static(visit: Anyone, name: str) -> Response:
    """A script or a style sheet."""
    if name not in STATIC:
        raise HTTPException(404)
    return Response(STATIC[name].read_bytes(), media_type=MEDIA_TYPES[STATIC[name].suffix])


@router.get("/font")
def send_font(visit: Anyone) -> Response:
    """The font of the project's script, if it needs one."""
    if visit.site.font is None:
        raise HTTPException(404)
    return Response(visit.site.font, media_type="font/otf", headers=KEEP_A_MONTH)


@router.get("/maths-font")
def send_maths_font(visit: Anyone) -> Response:
    """The font of formulas."""
    return Response(MATHS_FONT.read_bytes(), media_type="font/woff2", headers=KEEP_A_MONTH)
