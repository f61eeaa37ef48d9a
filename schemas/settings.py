"""The base of everything that users write in TOML: frozen, and strict about unknown names."""

import tomllib
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

from schemas.errors import UserError, suggest

Model = TypeVar("Model", bound=BaseModel)


class Settings(BaseModel):
    """A table of a TOML file."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def refuse_unknown_names(cls, given: Any) -> Any:
        """A misspelt name is an error that suggests the nearest one."""
        if isinstance(given, dict) and cls.model_config.get("extra") == "forbid":
            known = [field.alias or name for name, field in cls.model_fields.items()]
            for name in given:
                if name not in known:
                    raise ValueError(f'"{name}" is not a setting; {suggest(str(name), known)}')
        return given


def describe(error: ValidationError) -> str:
    """The first fault, as "place: cause"."""
    fault = error.errors()[0]
    place = "".join(f"[{part + 1}]" if isinstance(part, int) else f".{part}" for part in fault["loc"]).lstrip(".")
    if fault["type"] == "missing":
        return f'"{place}" is missing.'
    cause = fault["msg"].removeprefix("Value error, ")
    cause = cause[0].lower() + cause[1:] + ("" if cause.endswith((".", "?")) else ".")
    return f"{place}: {cause}" if place else cause


def parse(model: type[Model], given: object, where: object) -> Model:
    """Validate `given`, or raise a sentence that begins with `where`."""
    try:
        return model.model_validate(given)
    except ValidationError as error:
        raise UserError(f"{where}: {describe(error)}") from None


def read_toml(path: Path) -> dict[str, Any]:
    """The file's contents, or an error that names the file and the cause."""
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise UserError(f"{path} is not UTF-8 text; save it as UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        raise UserError(f"{path} is not valid TOML: {error}.") from None
