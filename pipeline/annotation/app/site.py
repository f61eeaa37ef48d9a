"""What the app's routes share, and who may call them. Whoever may not gets the same answer as for a wrong address."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from threading import Lock
from typing import Annotated

from fastapi import Body, Depends, HTTPException, Request
from fastapi.responses import HTMLResponse

from pipeline.annotation.app.languages import describe_script
from pipeline.annotation.app.markup import mark_differences
from pipeline.annotation.app.origin import describe_origin
from pipeline.annotation.board import CoordinatorBoard
from pipeline.annotation.links import find_person
from pipeline.annotation.queues import REASONS
from pipeline.annotation.store.connection import Store, open_store
from pipeline.html.display import isolate, load_font, shorten
from pipeline.html.templates import open_templates
from pipeline.project import Project, open_project
from pipeline.util.terminal import say
from schemas.annotation import COORDINATOR
from schemas.app_words import AppWords
from schemas.errors import UserError
from schemas.tables import LETTERS
from schemas.vote import MAX_TEXT, Flag

FLAG_NAMES = {flag.value: AppWords.model_fields[flag.value].default for flag in Flag}
# A text in the body of a request.
Field = Annotated[str, Body(embed=True, max_length=MAX_TEXT)]


class Site:
    """One project as the app serves it."""

    def __init__(self, project: Project) -> None:
        self._adopt(project)
        self.font = load_font(project.profile)
        self.board = CoordinatorBoard(project)
        self._stamp = self._stamp_settings()
        self._writing = Lock()
        self.templates = open_templates(Path(__file__).with_name("templates"))
        self.templates.globals |= {
            "LETTERS": LETTERS,
            "FLAG_NAMES": FLAG_NAMES,
            "REASONS": REASONS,
            "shorten": shorten,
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
    def write(self) -> Iterator[Store]:
        """Open a transaction that writes. Writers queue here, since SQLite makes those who wait for it sleep."""
        with self._writing, open_store(self.project, write=True) as store:
            yield store

    def render(self, template: str, **values: object) -> HTMLResponse:
        """Fill a template."""
        profile = self.project.profile
        page = self.templates.get_template(template).render(
            values,
            project=self.project,
            subdomains=self.subdomains,
            find_subdomain=self.project.labeller.find_subdomain,
            script=self.script,
            find_origin=partial(describe_origin, project=self.project),
            show=partial(isolate, profile=profile),
            compare=partial(mark_differences, profile=profile),
        )
        return HTMLResponse(page)

    def _adopt(self, project: Project) -> None:
        # Bad labels in the new settings must fail here, while the earlier settings can still be kept.
        self.subdomains = sorted(project.labeller.domains)
        self.script = describe_script(project.profile)
        self.project = project

    def _stamp_settings(self) -> object:
        found = (self.project.folder / "project.toml").stat()
        return found.st_mtime_ns, found.st_size


@dataclass(frozen=True)
class Visit:
    """A request from someone who has a link."""

    site: Site
    person: str

    @property
    def project(self) -> Project:
        """The project with its latest settings."""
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
