"""What the page stages depend on. Every build asks, so nothing heavy is imported here."""

from collections.abc import Mapping
from pathlib import Path

from pipeline.models.model import Model
from pipeline.project import Project
from pipeline.util.files import digest_value
from schemas.ledger import Reason


def can_read_more(project: Project, held: Mapping[str, int]) -> bool:
    ocr = project.settings.ocr
    return Reason.NEEDS_OCR in held and Model(ocr.model, ocr.base_url).can_be_asked


def locate_replies(project: Project) -> Path:
    return project.state / "replies"


def fingerprint_model(project: Project) -> object:
    return project.settings.ocr.model_dump(include={"model", "base_url", "fallback_model"}, exclude_unset=True)


def fingerprint_extraction(project: Project) -> object:
    settings = project.settings
    sources = [source.model_dump() for source in settings.sources]
    return fingerprint_model(project), settings.ocr.suspect_pages, settings.labels.model_dump(), sources


def fingerprint_classifications(project: Project) -> str:
    return _list_replies(project, "*.classify.*.json")


def fingerprint_replies(project: Project) -> str:
    return _list_replies(project, "*.json")


def _list_replies(project: Project, pattern: str) -> str:
    files = {path.parts[-2:]: path.stat() for path in locate_replies(project).rglob(pattern)}
    return digest_value(sorted((name, status.st_size, status.st_mtime_ns) for name, status in files.items()))
