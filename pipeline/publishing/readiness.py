"""Refuse to publish a release that its maintainer would regret. A published version is permanent."""

import json
from typing import Any

from pipeline.project import Project
from pipeline.publishing.diff import Release, read_items
from pipeline.publishing.licences import find_licence_conflict
from pipeline.release.manifest import STATISTICS
from pipeline.util.starter_examples import is_starter_example
from pipeline.util.terminal import phrase_count
from schemas.errors import UserError
from schemas.ledger import WAITING_FOR_A_MODEL, Reason


def check_readiness(release: Release, project: Project) -> None:
    """Raise an error that says what to fix, unless the release is whole and may be published."""
    if not release.manifest.items:
        raise UserError(f"The release is empty; `imtihan status {project.typed}` shows what holds its questions.")
    for name in release.manifest.files:
        release.open(name)
    statistics = json.loads(release.locate(STATISTICS).read_bytes())
    _refuse_examples(release)
    if not project.request.partial:
        _refuse_unread_pages(statistics["funnel"])
    _refuse_wrong_licence(project.settings.license, statistics["sources"])


def _refuse_examples(release: Release) -> None:
    items = read_items(release, None).select("id", "question", "options")
    examples = [id_ for id_, stem, options in items.iter_rows() if is_starter_example(stem, options.values())]
    if examples:
        raise UserError(
            f"The release still has {phrase_count(len(examples), 'example question')} from `imtihan init`, such as "
            f"{examples[0]}; remove them from their source, then build again."
        )


def _refuse_unread_pages(funnel: list[dict[str, Any]]) -> None:
    waiting = {reason: sum(line["held"].get(reason, 0) for line in funnel) for reason in WAITING_FOR_A_MODEL}
    if total := sum(waiting.values()):
        cause = Reason(max(waiting, key=lambda reason: waiting[reason]))
        raise UserError(
            f"Nothing was published, because the release lacks the questions of {phrase_count(total, 'unread page')}. "
            f"{cause.meaning} To publish without them, add --partial (PARTIAL=1 with make)."
        )


def _refuse_wrong_licence(licence: str, sources: list[dict[str, Any]]) -> None:
    for source in sources:
        if conflict := find_licence_conflict(licence, source["license"]):
            raise UserError(
                f'Source "{source["name"]}" has the licence "{source["license"]}", which rules out publishing under '
                f'"{licence}": {conflict}. In project.toml, choose a licence that it allows, or license = "other" to '
                "leave each question under its source's terms, or give the source redistributable = false."
            )
