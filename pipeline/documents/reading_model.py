"""Which model reads a project's pages and documents.

A project that names no model keeps the one that it first paid, whatever a later version's default is.
"""

import json
from pathlib import Path

from pipeline.models.model import Model
from pipeline.project import Project
from pipeline.util.files import write_json
from schemas.errors import UserError

# The names under which the replies about lines are stored. Each belongs to one stage.
BANK_LINES, PDF_LINES = "banklines", "pdflines"


def find_model(project: Project) -> Model:
    """The model that the project's [ocr] names, or else the one that it began with."""
    ocr, pin = project.settings.ocr, _locate_pin(project)
    try:
        name = str(json.loads(pin.read_bytes())["model"]) if pin and pin.exists() else ocr.model
    except (ValueError, KeyError, TypeError):
        raise UserError(f"{pin} is damaged; restore it, or set model under [ocr].") from None
    return Model(name, ocr.base_url, ocr.effort, ocr.model_args)


def list_models(project: Project) -> list[Model]:
    """The project's model, and then its fallback model if it has one."""
    ocr, first = project.settings.ocr, find_model(project)
    return [first, Model(*ocr.find_service(ocr.fallback_model))] if ocr.fallback_model else [first]


def pin_model(project: Project) -> None:
    """Record the project's model before it is first paid."""
    if (pin := _locate_pin(project)) and not pin.exists():
        write_json(pin, {"model": project.settings.ocr.model})


def fingerprint_line_replies(project: Project, task: str) -> object:
    """Changes when a reply about the lines of a document is stored."""
    files = sorted((project.state / "models" / task).glob("*.sqlite"))
    return [(file.name, file.stat().st_size, file.stat().st_mtime_ns) for file in files]


def _locate_pin(project: Project) -> Path | None:
    return None if "model" in project.settings.ocr.model_fields_set else project.state / "replies" / "model.json"
