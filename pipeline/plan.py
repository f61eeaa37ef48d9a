"""The stages, in order. Nothing heavy is imported here, so that a build with no change starts no library."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pkgutil import resolve_name

from pipeline.files import digest_path
from pipeline.pages.fingerprint import can_read_more
from pipeline.project import Project

Probe = Callable[[Project], object]


def _nothing(project: Project) -> None:
    return None


@dataclass(frozen=True)
class Stage:
    name: str
    # "module:function" under pipeline.stages.
    function: str
    # Its arguments: "project", "profile", "verdicts" (all earlier ones), "funnel" (the earlier stages' counts),
    # or the name of a table, which comes from the latest stage that gave one of that name.
    takes: tuple[str, ...]
    # The name of its `kept` table. If it also takes that table, each row must come out or get a verdict.
    gives: str = "items"
    # The settings and outside files that it depends on. Asked before it runs.
    reads: Probe = _nothing
    # What it writes to state/ or build/ itself. Asked after it runs, so that its own writes do not outdate it.
    writes: Probe = _nothing
    # Whether to run although nothing has changed, given how many items it holds by reason.
    # A build that could get further is not out of date, so this is no part of the fingerprint.
    reruns: Callable[[Project, Mapping[str, int]], bool] = lambda project, held: False

    @property
    def module(self) -> str:
        return self.function.partition(":")[0]


def _ask(function: str) -> Probe:
    return lambda project: resolve_name(function)(project)


def _state_file(name: str) -> Probe:
    return lambda project: digest_path(project.state / name)


def _subsample_settings(project: Project) -> object:
    annotation = project.settings.annotation
    assignments = annotation.assignments and digest_path(project.folder / annotation.assignments)
    return project.settings.seed, annotation.cap, assignments, _ask(f"{STORE}:fingerprint_imports")(project)


def _assign_settings(project: Project) -> object:
    return _subsample_settings(project), project.settings.annotation.model_dump(exclude={"votes"})


PAGES = "pipeline.pages.fingerprint"
STORE = "pipeline.annotation.store"

BUILD = (
    Stage(
        "collect",
        "collect:collect",
        ("project",),
        reads=_ask("pipeline.sources.fingerprint:fingerprint_sources"),
        writes=_ask("pipeline.sources.fingerprint:fingerprint_fetched"),
        reruns=lambda project, held: project.request.refresh,
    ),
    Stage("render", "render:render", ("documents", "project"), gives="pages"),
    Stage(
        "classify",
        "classify:classify",
        ("pages", "skipped", "project"),
        gives="pages",
        reads=_ask(f"{PAGES}:fingerprint_model"),
        writes=_ask(f"{PAGES}:fingerprint_classifications"),
        reruns=can_read_more,
    ),
    Stage(
        "extract",
        "extract:extract",
        ("items", "pages", "skipped", "documents", "project"),
        reads=_ask(f"{PAGES}:fingerprint_extraction"),
        writes=_ask(f"{PAGES}:fingerprint_replies"),
        reruns=can_read_more,
    ),
    Stage(
        "labels",
        "labels:label_items",
        ("items", "project"),
        reads=lambda project: project.settings.labels.model_dump(),
    ),
    Stage("characters", "characters:clean_characters", ("items", "profile")),
    Stage("punctuation", "punctuation:clean_punctuation", ("items", "profile")),
    Stage("structure", "structure:check_structure", ("items", "profile")),
    Stage("exact dedup", "exact_dedup:dedup_exact", ("items", "project"), writes=_state_file("seen.parquet")),
    Stage("fuzzy dedup", "fuzzy_dedup:dedup_fuzzy", ("items", "project"), reads=_ask(f"{STORE}:fingerprint_pairs")),
    Stage(
        "subsample",
        "subsample:subsample",
        ("items", "project"),
        reads=_subsample_settings,
        writes=_state_file("picked.parquet"),
    ),
    Stage(
        "assign",
        "assign:assign",
        ("items", "project"),
        reads=_assign_settings,
        writes=_ask(f"{STORE}:fingerprint_assignments"),
    ),
    Stage("consensus", "consensus:find_consensus", ("items", "project"), reads=_ask(f"{STORE}:fingerprint_votes")),
    Stage(
        "consolidate",
        "consolidate:consolidate",
        ("items", "review", "project"),
        reads=lambda project: (project.settings.labels.model_dump(), _ask(f"{STORE}:fingerprint_pairs")(project)),
    ),
    Stage(
        "release",
        "release:release",
        ("items", "review", "verdicts", "funnel", "project"),
        reads=_ask("pipeline.release.fingerprint:fingerprint_inputs"),
        writes=_ask("pipeline.release.fingerprint:fingerprint_outputs"),
    ),
)
PUBLISH = Stage("publish", "publish:publish", ("items", "project"))


def make_plan(project: Project) -> tuple[Stage, ...]:
    """Publishing happens only when asked."""
    return (*BUILD, PUBLISH) if project.request.repo else BUILD
