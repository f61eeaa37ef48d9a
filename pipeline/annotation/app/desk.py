"""What the coordinator's pages share: the open work, the search, paging, and the reply to a decision."""

from dataclasses import asdict, dataclass
from typing import Annotated

import polars as pl
from fastapi import Body, Depends, Query, Response

from pipeline.annotation.advice import Advice
from pipeline.annotation.app.site import Visit
from pipeline.annotation.last_build import NO_BUILD, BuiltCopy, LastBuild
from pipeline.annotation.search import Search
from pipeline.annotation.snapshot import OpenWork
from pipeline.tables.groups import is_among
from schemas.errors import UserError

PAGE_SIZE = 50
LONGEST_SEARCH = 500
Position = Annotated[int, Query(ge=0, lt=2**31)]
Confirmed = Annotated[bool, Body(embed=True)]
SearchText = Annotated[str, Query(max_length=LONGEST_SEARCH)]


def _read_search(q: SearchText = "", subject: SearchText = "", source: SearchText = "") -> Search:
    return Search(q.strip(), subject, source)


Searched = Annotated[Search, Depends(_read_search)]


@dataclass(frozen=True)
class DecisionReply:
    """The answer to a decision: what was done, or a question that must be confirmed first."""

    said: str | None = None
    # The names of the decisions that Undo takes back, with spaces between them.
    decision: str | None = None
    ask: str | None = None


@dataclass(frozen=True)
class Paging:
    """One page of a list. `at` is the position of its first row."""

    at: int
    total: int
    size: int = PAGE_SIZE

    def cut(self, rows: pl.DataFrame) -> pl.DataFrame:
        """The rows of this page."""
        return rows.slice(self.at, self.size)


def turn_to(at: int, rows: pl.DataFrame, size: int = PAGE_SIZE) -> Paging:
    """The page at this position, or the last one if the list has become shorter."""
    return Paging(at if at < rows.height else max(0, rows.height - 1) // size * size, rows.height, size)


@dataclass(frozen=True)
class Desk:
    """The coordinator's open work, for one request."""

    visit: Visit
    work: OpenWork
    build: LastBuild
    advice: Advice

    @property
    def cases(self) -> pl.DataFrame:
        """The open cases, in the order of the queue."""
        return self.work.cases

    @property
    def pairs(self) -> pl.DataFrame:
        """The undecided pairs, the most urgent first."""
        return self.work.pairs.table

    def find(self, search: Search, cases: pl.Series) -> pl.Series:
        """For each of these cases, whether any of its copies matches the search."""
        return self.visit.site.board.index.find(self.build, cases, search)

    def look_up(self, ids: pl.Series) -> dict[str, BuiltCopy]:
        """These copies by id, if the build has them."""
        return {row["id"]: row for row in self.build.list_copies(is_among("id", ids))}

    def render(
        self, template: str, search: Search, filters: dict[str, str] | None = None, **values: object
    ) -> Response:
        """A page that has the search form. Its links keep the search and the page's own `filters`."""
        given = {name: value for name, value in (asdict(search) | (filters or {})).items() if value}
        return self.visit.site.render(template, search=search, given=given, **values)


def open_desk(visit: Visit) -> Desk:
    """The desk as it is now. It needs a build."""
    work = visit.site.board.find_work(visit.project)
    if work.snapshot.advice is None:
        raise UserError(NO_BUILD)
    return Desk(visit, work, work.snapshot.build, work.snapshot.advice)
