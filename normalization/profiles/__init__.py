"""Find and read language profiles.

A profile is a TOML file, or is made from a language code. A file may `include` a language code, and other files that
are named relative to itself or to the shipped profiles. Tables merge; any other value replaces what was included.
"""

from functools import cache
from pathlib import Path
from typing import Any

from normalization.locales import find_code, look_up_language
from normalization.profiles.general import describe_language
from normalization.profiles.word_lists import add_words, find_language_file
from schemas.errors import UserError, suggest
from schemas.profile import Profile
from schemas.settings import parse, read_toml

SHIPPED = Path(__file__).parent


def list_profiles() -> list[str]:
    """The names of the profiles that are shipped as files."""
    return sorted(path.stem for path in SHIPPED.glob("*.toml"))


def load_profile(name: str, folder: Path = Path()) -> Profile:
    """Load a profile by a shipped name ("urdu"), a language code ("vi", "pt-BR") or a TOML file relative to `folder`.

    The codes of a shipped profile's languages ("ur", "kk", "ru") name that profile.
    """
    if name.endswith(".toml"):
        return add_words(parse(Profile, _read_with_includes(folder / name), folder / name))
    return _load_named(name.strip().lower())


def describe_profile(name: str, folder: Path) -> object:
    """Something cheap that changes with the profile. A shipped one changes only with the package."""
    return _read_with_includes(folder / name) if name.endswith(".toml") else name


@cache
def _index_shipped() -> dict[str, Path]:
    paths = [SHIPPED / f"{name}.toml" for name in list_profiles()]
    return {name: path for path in paths for name in (path.stem, *read_toml(path)["languages"])}


@cache
def _load_named(name: str) -> Profile:
    shipped = _index_shipped()
    # "urd" is "ur".
    language = None if name in shipped else look_up_language(name)
    path = shipped.get(language.tag if language else name)
    return add_words(parse(Profile, _read_with_includes(path) if path else _read_language(name), path or name))


def _read_language(code: str) -> dict[str, Any]:
    """The settings of a language code's general profile."""
    if not (language := look_up_language(code)):
        known = find_code(code)
        advice = f'the code of {code.title()} is "{known}".' if known else suggest(code, list_profiles())
        raise UserError(f'"{code}" is not a language code such as "vi", a shipped profile or a .toml file; {advice}')
    path = find_language_file(language.tag)
    own = _read_with_includes(path) if path else {}
    # `add_words` adds the shipped words to a profile's own, so that a user's list never replaces them.
    return _merge(describe_language(language), {key: value for key, value in own.items() if key != "words"})


def _read_with_includes(path: Path, parents: tuple[Path, ...] = ()) -> dict[str, Any]:
    if path.resolve() in parents:
        raise UserError(f"{path} includes itself.")
    own = read_toml(path)
    names = own.pop("include", [])
    if not isinstance(names, list) or not all(isinstance(name, str) for name in names):
        raise UserError(f"{path}: include must be a list of file names or language codes.")
    included: dict[str, Any] = {}
    for name in names:
        beside = path.parent / name
        part = beside if beside.exists() and beside != path else SHIPPED / name
        is_file = name.endswith(".toml") or part.is_file()
        settings = _read_with_includes(part, (*parents, path.resolve())) if is_file else _read_language(name)
        included = _merge(included, settings)
    return _merge(included, own)


def _merge(base: dict[str, Any], top: dict[str, Any]) -> dict[str, Any]:
    return base | {
        key: _merge(base[key], value) if isinstance(value, dict) and isinstance(base.get(key), dict) else value
        for key, value in top.items()
    }
