"""A person's link is their only credential. Its token is random, and only a hash of it is kept."""

from hashlib import sha256
from secrets import token_urlsafe

from pipeline.annotation.store.connection import Store, open_store
from pipeline.annotation.store.links import delete_links, find_owner, list_linked, put_link
from pipeline.project import Project
from schemas.annotation import COORDINATOR
from schemas.errors import UserError, suggest


def list_people(project: Project) -> tuple[str, ...]:
    """Everyone who may have a link."""
    return (COORDINATOR, *project.settings.annotation.annotators)


def issue_links(project: Project) -> dict[str, str]:
    """Withdraw the links of those who are no longer listed, and return a token for each person who had none."""
    people = list_people(project)
    with open_store(project, write=True) as store:
        linked = list_linked(store)
        delete_links(store, linked.difference(people))
        return {person: _issue(store, person) for person in people if person not in linked}


def replace_link(project: Project, person: str) -> str:
    """Give the person a new token. Their old link stops working."""
    if person not in (people := list_people(project)):
        raise UserError(f'"{person}" is not one of the annotators; {suggest(person, people)}')
    with open_store(project, write=True) as store:
        return _issue(store, person)


def find_person(project: Project, token: str) -> str | None:
    """The person whose link has this token, if project.toml still lists them."""
    with open_store(project) as store:
        person = find_owner(store, _hash(token))
    return person if person in list_people(project) else None


def _issue(store: Store, person: str) -> str:
    token = token_urlsafe(24)
    put_link(store, person, _hash(token))
    return token


def _hash(token: str) -> str:
    return sha256(token.encode()).hexdigest()
