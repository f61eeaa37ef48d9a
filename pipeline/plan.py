"""The stages, in order."""

from pipeline.project import Project
from pipeline.stages import (
    assign,
    characters,
    classify,
    collect,
    consensus,
    consolidate,
    exact_dedup,
    extract,
    fuzzy_dedup,
    labels,
    publish,
    punctuation,
    release,
    render,
    structure,
    subsample,
)
from pipeline.stages.stage import Stage

BUILD = (
    collect.STAGE,
    render.STAGE,
    classify.STAGE,
    extract.STAGE,
    labels.STAGE,
    characters.STAGE,
    punctuation.STAGE,
    structure.STAGE,
    exact_dedup.STAGE,
    fuzzy_dedup.STAGE,
    subsample.STAGE,
    assign.STAGE,
    consensus.STAGE,
    consolidate.STAGE,
    release.STAGE,
)


def make_plan(project: Project) -> tuple[Stage, ...]:
    """The stages of this run. Publishing happens only when asked."""
    return (*BUILD, publish.STAGE) if project.request.repo else BUILD
