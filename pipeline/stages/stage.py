"""What a stage says about itself, so that the runner can call it and knows when to skip it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from inspect import Parameter, signature

from pipeline.project import Project
from pipeline.tables.result import Result

# Describes settings or files. When its value changes, the stage runs again.
Fingerprint = Callable[[Project], object]


@dataclass(frozen=True)
class Stage:
    """One step of a build. Each module of this package ends with its own `STAGE`."""

    name: str
    function: Callable[..., Result]
    # The name of its `kept` table. If it also takes that table, each row must come out or get a verdict.
    gives: str = "items"
    # The settings and outside files that it depends on. Asked before it runs.
    reads: Fingerprint = lambda project: None
    # What it writes to state/ or build/ itself. This is recorded after it runs, so only a later change makes it rerun.
    writes: Fingerprint = lambda project: None
    # Whether to run although nothing has changed, given how many items it holds by reason.
    # For example, held pages can be read once an API key is set. That does not make the last build out of date.
    reruns: Callable[[Project, Mapping[str, int]], bool] = lambda project, held: False

    @property
    def takes(self) -> tuple[str, ...]:
        """The function's parameters. The runner fills each one by its name.

        The names are `project`, `profile`, `verdicts` (those of all earlier stages), `funnel` (the earlier stages'
        counts), or the name of a table. A table comes from the latest stage that gave one of that name.
        """
        parameters = signature(self.function).parameters.values()
        return tuple(one.name for one in parameters if one.kind is not Parameter.KEYWORD_ONLY)
