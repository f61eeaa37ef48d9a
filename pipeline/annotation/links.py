"""A person's link is their only credential. Its token is random, and only a hash of it is kept."""

import sqlite3
from hashlib import sha256
from secrets import token_urlsafe

from pipeline.annotation.store.connection import open_store, put_row
from pipeline.project import Project
from schemas.annotation import COORDINATOR
from schemas.errors import UserError, suggest


def list_people(project: Project) -> tuple[str, ...]:
    return (COORDINATOR, *project.settings.annotation.annotators)


def issue_links(project: Project) -> dict[str, str]:
    """Withdraw the links of those who are no longer listed, and return a token for each person who had none."""
    people = list_people(project)
    with open_store(project, write=True) as store:
        linked = {person for (person,) in store.execute("SELECT person FROM links")}
        store.executemany("DELETE FROM links WHERE person = ?", ((person,) for person in linked.difference(people)))
        return {person: _issue(store, person) for person in people if person not in linked}


def replace_link(project: Project, person: str) -> str:
    if person not in (people := list_people(project)):
        raise UserError(f'"{person}" is not one of the annotators; {suggest(person, people)}')
    with open_store(project, write=True) as store:
        return _issue(store, person)


def find_person(project: Project, token: str) -> str | None:
    with open_store(project) as store:
        row = store.execute("SELECT person FROM links WHERE sha256 = ?", (_hash(token),)).fetchone()
    return row[0] if row and row[0] in list_people(project) else None


def _issue(store: sqlite3.Connection, person: str) -> str:
    token = token_urlsafe(24)
    put_row(store, "links", {"person": person, "sha256": _hash(token)})
    return token


def _hash(token: str) -> str:
    return sha256(token.encode()).hexdigest()
