"""Where a release goes. Nothing heavy is imported, so a mistyped name is refused before any work."""

import re

from schemas.errors import UserError

PART = r"[A-Za-z0-9_](?:[A-Za-z0-9_.-]{0,94}[A-Za-z0-9_])?"
REPO = re.compile(rf"(?!.*(?:--|\.\.)){PART}/{PART}(?<!\.git)")
VERSION = re.compile(r"\.".join([r"(0|[1-9][0-9]{0,8})"] * 3))


def check_target(repo: str, version: str) -> None:
    """Raise an error unless both the repository's name and the version are well formed."""
    if not REPO.fullmatch(repo):
        raise UserError(f'"{repo}" is not a repository on the Hub; write OWNER/NAME, such as my-lab/urdu-mmlu.')
    if not VERSION.fullmatch(version):
        raise UserError(f'"{version}" is not a version; write three numbers, such as 1.0.0.')


def rank_version(version: str) -> tuple[int, ...]:
    """A key for sorting, by which 1.10.0 comes after 1.9.0."""
    return tuple(map(int, version.split(".")))
