"""Errors that the user can fix. They reach the terminal as one sentence, without a traceback."""

from collections.abc import Iterable
from difflib import get_close_matches

from schemas.ledger import Reason


class UserError(Exception):
    """A broken source, setting or service. The message says what to fix."""


class FileError(UserError):
    """A fault of one file. The message leaves out the file's name, which `read_files` puts first."""

    def __init__(self, cause: str, reason: Reason = Reason.UNREADABLE_FILE) -> None:
        super().__init__(cause)
        self.reason = reason


def suggest(word: str, known: Iterable[str]) -> str:
    """The end of a sentence about a misspelt name: the likeliest one, or else all of them."""
    names = {name.casefold(): name for name in known}
    if near := get_close_matches(word.casefold(), names, n=1):
        return f'did you mean "{names[near[0]]}"?'
    return f"the choices are {', '.join(names.values())}." if names else "there are none to choose from."


def describe_error(error: UserError | OSError) -> str:
    """The error as one sentence, without Python's error number."""
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror}."
    return str(error)
