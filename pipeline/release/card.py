"""The dataset card: what the Hub needs to load the release, and what a reader needs to judge it.

Every value that the template prints is escaped, except the maintainer's own card.md.
"""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote

import pyarrow as pa
import yaml

from pipeline.html.templates import open_templates
from pipeline.project import Project
from pipeline.release.configs import EVERYTHING, name_config
from pipeline.release.fingerprint import CARD_TEXT
from pipeline.release.statistics import Statistics
from pipeline.release.tasks import list_prompts, name_benchmark
from schemas.errors import UserError
from schemas.ledger import Reason

SIZES = {10**3: "n<1K", 10**4: "1K<n<10K", 10**5: "10K<n<100K", 10**6: "100K<n<1M", 10**7: "1M<n<10M"}


class Config(NamedTuple):
    """A part of the dataset that can be loaded by name."""

    name: str
    schema: pa.Schema
    # Split -> its files.
    paths: dict[str, list[str]]


class Markdown(str):
    """Text that is printed as it is."""


def make_card(configs: Sequence[Config], statistics: Statistics, project: Project) -> str:
    """The text of the release's README.md."""
    title = " ".join(project.settings.title.split())
    environment = open_templates(Path(__file__).parent, _escape)
    environment.filters |= {"markdown": Markdown, "link": lambda url: Markdown(f"<{quote(url, safe=':/?=&%')}>")}
    body = environment.get_template("card.md.jinja").render(
        statistics,
        title=title,
        settings=project.settings,
        profile=project.profile,
        own_text=_read_own_text(project),
        citation=_cite(title, project),
        groups=[name_benchmark(project, prompt) for prompt in list_prompts(project.profile)],
        Reason=Reason,
    )
    front = yaml.dump(
        _describe(title, configs, statistics, project), Dumper=yaml.CSafeDumper, sort_keys=False, allow_unicode=True
    )
    return f"---\n{front}---\n\n{body}"


def _describe(title: str, configs: Sequence[Config], statistics: Statistics, project: Project) -> dict[str, Any]:
    return {
        "pretty_name": title,
        **_describe_languages([row["language"] for row in statistics["by"]["language"]]),
        **_describe_licence(project),
        "task_categories": ["multiple-choice", "question-answering"],
        "size_categories": [next((name for top, name in SIZES.items() if statistics["items"] < top), "10M<n<100M")],
        "tags": ["mmlu", "benchmark", "exams"],
        "configs": [
            {"config_name": config.name}
            | ({"default": True} if config.name == EVERYTHING else {})
            | {"data_files": [{"split": split, "path": paths} for split, paths in config.paths.items()]}
            for config in configs
        ],
        "dataset_info": [
            {"config_name": config.name, "features": list(map(_describe_field, config.schema))} for config in configs
        ],
    }


def _describe_languages(tags: list[str]) -> dict[str, list[str]]:
    """The Hub takes only ISO 639 codes under `language`. A tag such as "pt-BR" goes under `language_bcp47`."""
    codes = list(dict.fromkeys(tag.replace("_", "-").partition("-")[0].lower() for tag in tags))
    return {"language": codes} | ({"language_bcp47": tags} if codes != tags else {})


def _describe_licence(project: Project) -> dict[str, str]:
    licence = " ".join(project.settings.license.lower().split())
    # The Hub wants "other" to have a name.
    named = project.settings.release.model_dump(include={"license_name", "license_link"}, exclude_none=True)
    return {"license": licence} | (named if licence == "other" else {})


def _describe_field(field: pa.Field) -> dict[str, Any]:
    if pa.types.is_list(field.type):
        return {"name": field.name, "list": list(map(_describe_field, field.type.value_type))}
    if pa.types.is_struct(field.type):
        return {"name": field.name, "struct": list(map(_describe_field, field.type))}
    return {"name": field.name, "dtype": str(field.type)}


def _escape(value: object) -> str:
    """A value as one line of Markdown that shows just that value, also in a table's cell."""
    if isinstance(value, Markdown):
        return value
    if isinstance(value, int):
        return f"{value:,}"
    line = " ".join(str("" if value is None else value).split())
    return re.sub(r"[\\`*_\[\]<>|#~$&!@{}]|:(?=\S)|(?<=www)\.", r"\\\g<0>", line)


def _read_own_text(project: Project) -> str:
    path = project.folder / CARD_TEXT
    try:
        return path.read_text(encoding="utf-8-sig").strip() if path.exists() else ""
    except UnicodeDecodeError:
        raise UserError(f"{path} is not UTF-8 text; save it as UTF-8.") from None


def _cite(title: str, project: Project) -> str:
    """BibTeX in a fence that is longer than any inside it."""
    settings = project.settings.release
    fields = {"title": title, "author": " and ".join(settings.authors)}
    plain = {name: re.sub(r"[&%$#_]", r"\\\g<0>", re.sub(r"[{}\\]", "", text)) for name, text in fields.items() if text}
    lines = "".join(f"  {name} = {{{text}}},\n" for name, text in plain.items())
    entry = (settings.citation or f"@misc{{{name_config(project.settings.name)},\n{lines}}}").strip()
    fence = "`" * max(3, *(len(run) + 1 for run in re.findall("`*", entry)))
    return f"{fence}bibtex\n{entry}\n{fence}"
