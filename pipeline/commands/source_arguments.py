"""A source's settings as typed on the command line, for commands that have no project.toml."""

import tomllib
from collections.abc import Sequence
from typing import Any

from schemas.errors import UserError


def parse_settings(columns: Sequence[str], lines: Sequence[str]) -> dict[str, Any]:
    """The source's settings, from each --column ROLE=NAME and each --set line."""
    settings: dict[str, Any] = {}
    for line in lines:
        try:
            settings |= tomllib.loads(line)
        except (tomllib.TOMLDecodeError, RecursionError):
            raise UserError("""--set takes a line of TOML, such as --set 'encoding = "cp1251"'.""") from None
    for column in columns:
        role, _, name = column.partition("=")
        if not name or not isinstance(mapped := settings.setdefault("columns", {}), dict):
            raise UserError("--column takes ROLE=NAME, such as --column question=Frage or --column options=a,b,c,d.")
        mapped[role.strip()] = name.split(",") if role.strip() == "options" and "," in name else name
    return settings
