"""What the app's routes share, and who may call them. Whoever may not gets the same answer as for a wrong address."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from threading import Lock
from typing import Annotated

from fastapi import Depends, HTTPException, Request
from fastapi.responses import HTMLResponse

from pipeline.annotation.app.markup import mark_differences
from pipeline.annotation.app.origin import describe_origin
from pipeline.annotation.board import Board
from pipeline.annotation.links import find_person
from pipeline.annotation.store.connection import open_store
from pipeline.html.display import LEFT_TO_RIGHT_RUN, isolate, load_font
from pipeline.html.templates import open_templates
from pipeline.project import Project, open_project
from pipeline.util.terminal import say
from schemas.annotation import COORDINATOR
from schemas.errors import UserError
from schemas.tables import LETTERS
from schemas.vote import MAX_TEXT, Flag

FLAG_NAMES = {flag.value: flag.value.replace("_", " ").capitalize() for flag in Flag}


class Site:
    def __init__(self, project: Project) -> None:
        self._adopt(project)
        self.font = load_font(project.profile)
        self.board = Board()
        self._stamp = self._stamp_settings()
        self._writing = Lock()
        self.templates = open_templates(Path(__file__).with_name("templates"))
        self.templates.globals |= {
            "LETTERS": LETTERS,
            "FLAG_NAMES": FLAG_NAMES,
            "RUN": LEFT_TO_RIGHT_RUN,
            "MAX_TEXT": MAX_TEXT,
        }

    def refresh(self) -> None:
        """Follow project.toml, so that someone who is taken off its list is shut out at once."""
        try:
            if (stamp := self._stamp_settings()) != self._stamp:
                self._stamp = stamp
                self._adopt(open_project(self.project.folder))
        except (UserError, OSError) as error:
            say(f"Keeping the earlier settings. {error}")

    @contextmanager
    def write(self) -> Iterator[sqlite3.Connection]:
        # Writers queue here, since SQLite makes those who wait for it sleep.
        with self._writing, open_store(self.project, write=True) as store:
            yield store

    def render(self, template: str, **values: object) -> HTMLResponse:
        profile = self.project.profile
        page = self.templates.get_template(template).render(
            values,
            project=self.project,
            subdomains=sorted(self.labeller.domains),
            find_subdomain=self.labeller.find_subdomain,
            find_origin=partial(describe_origin, project=self.project),
            show=partial(isolate, profile=profile),
            compare=partial(mark_differences, profile=profile),
        )
        return HTMLResponse(page)

    def _adopt(self, project: Project) -> None:
        self.labeller = project.labeller
        self.project = project

    def _stamp_settings(self) -> object:
        found = (self.project.folder / "project.toml").stat()
        return found.st_mtime_ns, found.st_size


@dataclass(frozen=True)
class Visit:
    site: Site
    person: str

    @property
    def project(self) -> Project:
        return self.site.project


def _admit_anyone(request: Request, token: str) -> Visit:
    site: Site = request.app.state.site
    site.refresh()
    if not (person := find_person(site.project, token)):
        raise HTTPException(404)
    return Visit(site, person)


Anyone = Annotated[Visit, Depends(_admit_anyone)]


async def _admit_annotator(visit: Anyone) -> Visit:
    if visit.person == COORDINATOR:
        raise HTTPException(404)
    return visit


async def _admit_coordinator(visit: Anyone) -> Visit:
    if visit.person != COORDINATOR:
        raise HTTPException(404)
    return visit


Annotator = Annotated[Visit, Depends(_admit_annotator)]
Coordinator = Annotated[Visit, Depends(_admit_coordinator)]
