"""Errors that the user can fix. They reach the terminal as one sentence, without a traceback."""

from collections.abc import Iterable
from difflib import get_close_matches


class UserError(Exception):
    """A broken source, setting or service. The message says what to fix."""


def suggest(word: str, known: Iterable[str]) -> str:
    """The end of a sentence about a misspelt name: the likeliest one, or else all of them."""
    names = {name.casefold(): name for name in known}
    if near := get_close_matches(word.casefold(), names, n=1):
        return f'did you mean "{names[near[0]]}"?'
    return f"the choices are {', '.join(names.values())}." if names else "there are none to choose from."
