"""Find a dataset's configs and splits: from its card, or else from the names of its files."""

import re
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from pathlib import PurePosixPath
from typing import NamedTuple

import yaml
from pydantic import BaseModel

from pipeline.sources.table import SPLIT, SUFFIXES, find_split
from schemas.errors import UserError, suggest
from schemas.settings import parse

CARD = "README.md"
NOT_DATA = re.compile(r"(?:^|/)(?:\.|(?:dataset_infos?|dataset_dict|state|manifest|config)\.json$)")


class Part(NamedTuple):
    """One data file of a dataset, with its config and split."""

    file: str
    config: str | None
    split: str | None


class SplitFiles(BaseModel):
    """The files of one split, as a card lists them."""

    split: str
    path: str | list[str]


class CardConfig(BaseModel, coerce_numbers_to_str=True):
    """One config, as a card lists it."""

    config_name: str
    data_dir: str = ""
    data_files: str | list[str | SplitFiles] = "*"


class Card(BaseModel):
    """The part of a dataset card's header that we read."""

    configs: list[CardConfig] = []


def list_parts(card: str, files: Sequence[str]) -> list[Part]:
    """The dataset's data files, by its card or else by their names."""
    data = [file for file in sorted(files) if file.lower().endswith(SUFFIXES) and not NOT_DATA.search(file)]
    front = re.match(r"\s*---\n(.*?)\n---", card, re.DOTALL)
    try:
        fields = yaml.safe_load(front[1]) if front else None
    except (yaml.YAMLError, RecursionError):
        raise UserError(f"The header of the dataset's {CARD} is not valid YAML; mend it in a local copy.") from None
    # Old cards list only the names of their configs.
    listed = fields.get("configs") if isinstance(fields, dict) else None
    if not isinstance(listed, list) or not any(isinstance(config, dict) for config in listed):
        return [Part(file, _name_config(file), find_split(file)) for file in data]
    return [part for config in parse(Card, fields, CARD).configs for part in _match_files(config, data)]


def choose_parts(parts: Sequence[Part], configs: Sequence[str], splits: Sequence[str]) -> list[Part]:
    """Each file once. Unless they are asked for, "all" and training splits are left out where there are others."""
    for kind, wanted in (("config", configs), ("split", splits)):
        known = dict.fromkeys(getattr(part, kind) for part in parts)
        for name in wanted:
            if name not in known:
                raise UserError(f'The dataset has no {kind} "{name}"; {suggest(name, filter(None, known))}')
        usual = [name for name in known if not (name == "all" if kind == "config" else "train" in (name or ""))]
        parts = [part for part in parts if getattr(part, kind) in (wanted or usual or known)]
    chosen: dict[str, Part] = {}
    for part in sorted(parts, key=lambda part: part.config in ("all", "default")):
        chosen.setdefault(part.file, part)
    return list(chosen.values())


def read_labels(config: str | None) -> dict[str, str | None]:
    """What a config's name says, as in "Biology (High School in kaz)" or "world_history"."""
    if config in (None, "all", "default"):
        return {}
    if match := re.fullmatch(r"(.+?) \((.+?)(?: in (\w+))?\)", config or ""):
        return dict(zip(("subject", "level", "language"), match.groups(), strict=True))
    return {"subject": str(config).replace("_", " ")}


def _match_files(config: CardConfig, files: Sequence[str]) -> Iterator[Part]:
    for entry in [config.data_files] if isinstance(config.data_files, str) else config.data_files:
        split, paths = (None, entry) if isinstance(entry, str) else (entry.split, entry.path)
        for path in [paths] if isinstance(paths, str) else paths:
            pattern = PurePosixPath(config.data_dir, path).as_posix()
            # A plain name may hold brackets, which a pattern would read as a set of letters.
            matching = [pattern] if pattern in files else [file for file in files if _fits(file, pattern)]
            for file in matching or ([] if "*" in pattern else [pattern]):
                yield Part(file, config.config_name, split or find_split(file))


def _fits(file: str, pattern: str) -> bool:
    if "**" in pattern or pattern.rpartition("/")[2] == "*":
        return fnmatchcase(file, pattern.replace("**/", "*"))
    return fnmatchcase(file, pattern) and file.count("/") == pattern.count("/")


def _name_config(file: str) -> str | None:
    """ "anatomy/test-00000.parquet" and "data/test/anatomy_test.csv" are both "anatomy"."""
    for name in PurePosixPath(file).with_suffix("").parts:
        name = re.sub(r"-\d{5}.*", "", SPLIT.sub("", f"{name}.")).strip(" ._-")
        if name not in ("", "data"):
            return name
    return None
