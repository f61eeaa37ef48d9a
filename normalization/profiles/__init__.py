"""Find and read language profiles.

A profile is a TOML file. It may `include` others, named relative to itself or to the shipped profiles.
Tables merge; any other value replaces what was included.
"""

from functools import cache
from pathlib import Path
from typing import Any

from schemas.errors import UserError, suggest
from schemas.profile import Profile
from schemas.settings import parse, read_toml

SHIPPED = Path(__file__).parent


def list_profiles() -> list[str]:
    return sorted(path.stem for path in SHIPPED.glob("*.toml"))


def load_profile(name: str, folder: Path = Path()) -> Profile:
    """Load a shipped profile by its name or one of its language codes, or a TOML file relative to `folder`."""
    if name.endswith(".toml"):
        return _read_profile(folder / name)
    shipped = _index_shipped()
    if name.lower() not in shipped:
        raise UserError(f'"{name}" is neither a shipped profile or language nor a .toml file; {suggest(name, shipped)}')
    return _load_shipped(shipped[name.lower()])


def describe_profile(name: str, folder: Path) -> object:
    """Something cheap that changes with the profile. A shipped one changes only with the package."""
    return _read_with_includes(folder / name) if name.endswith(".toml") else name


@cache
def _index_shipped() -> dict[str, Path]:
    paths = [SHIPPED / f"{name}.toml" for name in list_profiles()]
    return {name: path for path in paths for name in (path.stem, *read_toml(path)["languages"])}


def _read_profile(path: Path) -> Profile:
    return parse(Profile, _read_with_includes(path), path)


_load_shipped = cache(_read_profile)


def _read_with_includes(path: Path, parents: tuple[Path, ...] = ()) -> dict[str, Any]:
    if path.resolve() in parents:
        raise UserError(f"{path} includes itself.")
    own = read_toml(path)
    names = own.pop("include", [])
    if not isinstance(names, list) or not all(isinstance(name, str) for name in names):
        raise UserError(f"{path}: include must be a list of file names.")
    included: dict[str, Any] = {}
    for name in names:
        beside = path.parent / name
        part = beside if beside.exists() and beside != path else SHIPPED / name
        included = _merge(included, _read_with_includes(part, (*parents, path.resolve())))
    return _merge(included, own)


def _merge(base: dict[str, Any], top: dict[str, Any]) -> dict[str, Any]:
    return base | {
        key: _merge(base[key], value) if isinstance(value, dict) and isinstance(base.get(key), dict) else value
        for key, value in top.items()
    }
