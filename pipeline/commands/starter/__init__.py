"""A new project: settings to edit, and a few questions so that it builds at once."""

import json
import os
from pathlib import Path

from jinja2 import Template

from normalization.profiles import load_profile
from pipeline.util.starter_examples import read_examples
from schemas.errors import UserError
from schemas.pages import DEFAULT_MODEL

HERE = Path(__file__).parent
HEADER = "id,question,A,B,C,D,answer,subject,level\n"


def start_project(folder: Path, profile: str) -> None:
    """Write a new project into `folder`. Files that are already there are left as they are."""
    if (folder / "project.toml").exists():
        raise UserError(f"{folder / 'project.toml'} already exists.")
    name = load_profile(profile).name
    own_profile = profile.endswith(".toml")
    values = {
        "name": folder.resolve().name,
        "profile": Path(os.path.relpath(profile, folder)).as_posix() if own_profile else name,
        "model": DEFAULT_MODEL,
    }
    template = Template((HERE / "project.toml.jinja").read_text(encoding="utf-8"), keep_trailing_newline=True)
    files = {
        "questions.csv": HEADER if own_profile else read_examples(name),
        # state/ holds annotators' names and private links.
        ".gitignore": "build/\nstate/\n",
        # A JSON string is also a TOML string.
        "project.toml": template.render({key: json.dumps(value, ensure_ascii=False) for key, value in values.items()}),
    }
    folder.mkdir(parents=True, exist_ok=True)
    for file, text in files.items():
        if not (folder / file).exists():
            # Excel needs the byte order mark to open a CSV file as UTF-8.
            (folder / file).write_text(text, encoding="utf-8-sig" if file.endswith(".csv") else "utf-8")
