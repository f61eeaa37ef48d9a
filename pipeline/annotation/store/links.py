"""The hashes of people's links."""

from collections.abc import Iterable

from pipeline.annotation.store.connection import Store, put_row


def list_linked(store: Store) -> set[str]:
    """The people who have a link."""
    return {person for (person,) in store.execute("SELECT person FROM links")}


def find_owner(store: Store, sha256: str) -> str | None:
    """The person whose token has this hash."""
    row = store.execute("SELECT person FROM links WHERE sha256 = ?", (sha256,)).fetchone()
    return row[0] if row else None


def put_link(store: Store, person: str, sha256: str) -> None:
    """Keep the hash of a person's token, in place of their earlier one."""
    put_row(store, "links", {"person": person, "sha256": sha256})


def delete_links(store: Store, people: Iterable[str]) -> None:
    """Make these people's links stop working."""
    store.executemany("DELETE FROM links WHERE person = ?", ((person,) for person in people))
