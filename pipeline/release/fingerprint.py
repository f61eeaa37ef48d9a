"""What the release stage depends on, and what it leaves behind."""

from pipeline.opinions.stored import fingerprint_opinions
from pipeline.project import Project
from pipeline.util.files import digest_path

# The maintainer's files, beside project.toml.
CORRECTIONS, CARD_TEXT = "corrections.toml", "card.md"
# In build/.
REVIEW_PAIRS = "review.parquet"
REPORT, DOUBTS_FILE = "report.html", "doubts.parquet"


def fingerprint_inputs(project: Project) -> object:
    """The settings, the maintainer's files and the models' opinions that a release is made from."""
    files = [digest_path(project.folder / name) for name in (CORRECTIONS, CARD_TEXT)]
    return project.settings.model_dump(exclude={"annotation", "ocr"}), files, fingerprint_opinions(project)


def fingerprint_outputs(project: Project) -> object:
    """The files that the release stage writes, so that a changed or deleted one is made again."""
    paths = (
        project.release,
        project.ledger,
        project.build / REPORT,
        project.build / REVIEW_PAIRS,
        project.build / DOUBTS_FILE,
        project.state / "released.parquet",
    )
    return [digest_path(path) for path in paths]
