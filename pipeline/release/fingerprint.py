"""What the release stage depends on, and what it leaves behind."""

from pipeline.files import digest_path
from pipeline.project import Project


def fingerprint_inputs(project: Project) -> object:
    return project.settings.model_dump(exclude={"annotation", "ocr"})


def fingerprint_outputs(project: Project) -> object:
    return [digest_path(path) for path in (project.release, project.ledger, project.state / "released.parquet")]
