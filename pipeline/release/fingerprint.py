"""What the release stage depends on, and what it leaves behind."""

from pipeline.project import Project
from pipeline.util.files import digest_path

# The maintainer's files, beside project.toml.
CORRECTIONS, CARD_TEXT = "corrections.toml", "card.md"
# In build/.
REPORT = "report.html"
REVIEW_PAIRS = "review.parquet"


def fingerprint_inputs(project: Project) -> object:
    """The settings and the maintainer's files that a release is made from."""
    files = [digest_path(project.folder / name) for name in (CORRECTIONS, CARD_TEXT)]
    return project.settings.model_dump(exclude={"annotation", "ocr"}), files


def fingerprint_outputs(project: Project) -> object:
    """The files that the release stage writes, so that a changed or deleted one is made again."""
    paths = (
        project.release,
        project.ledger,
        project.build / REPORT,
        project.build / REVIEW_PAIRS,
        project.state / "released.parquet",
    )
    return [digest_path(path) for path in paths]
