"""What the page stages depend on. Every build asks, so nothing heavy is imported here."""

from collections.abc import Mapping
from pathlib import Path

from pipeline.documents.reading_model import PDF_LINES, fingerprint_line_replies
from pipeline.models.model import Model
from pipeline.project import Project
from pipeline.util.files import digest_path, digest_value
from schemas.ledger import Reason


def can_read_more(project: Project, held: Mapping[str, int]) -> bool:
    """Whether pages are held that a model could read now."""
    ocr = project.settings.ocr
    return Reason.NEEDS_OCR in held and Model(ocr.model, ocr.base_url).can_be_asked


def locate_replies(project: Project) -> Path:
    """The folder of the paid replies about pages."""
    return project.state / "replies"


def fingerprint_key_settings(project: Project) -> object:
    """What decides the keys in text layers: each PDF source's `answer`, and its file of keys."""
    sources = [(source, source.model_extra or {}) for source in project.settings.sources if source.adapter != "bank"]
    return [
        (source.name, source.answer, more.get("encoding"), name, name and digest_path(project.folder / str(name)))
        for source, more in sources
        for name in [more.get("keys")]
    ]


def fingerprint_model(project: Project) -> object:
    """The settings that say which models read pages."""
    return project.settings.ocr.model_dump(include={"model", "base_url", "fallback_model"}, exclude_unset=True)


def fingerprint_extraction(project: Project) -> object:
    """The settings that the extract stage depends on."""
    settings = project.settings
    sources = [source.model_dump() for source in settings.sources]
    return (
        fingerprint_model(project),
        fingerprint_key_settings(project),
        settings.ocr.suspect_pages,
        settings.labels.model_dump(),
        sources,
    )


def fingerprint_classifications(project: Project) -> str:
    """Changes when a classification is stored or set aside."""
    return _list_replies(project, "*.classify.*.json")


def fingerprint_replies(project: Project) -> str:
    """Changes when any reply about a page is stored or set aside."""
    return digest_value([_list_replies(project, "*.json"), fingerprint_line_replies(project, PDF_LINES)])


def _list_replies(project: Project, pattern: str) -> str:
    files = {path.parts[-2:]: path.stat() for path in locate_replies(project).rglob(pattern)}
    return digest_value(sorted((name, status.st_size, status.st_mtime_ns) for name, status in files.items()))
