"""The tables of evaluation results. Every accuracy is a percentage, taken from a stored run."""

from collections.abc import Iterator, Sequence

from pipeline.evaluation.comparisons import LEVEL
from pipeline.evaluation.rankings import Ranking
from pipeline.paper.material import Material, name_model
from pipeline.paper.table import UNSTATED, Cell, Table
from schemas.evaluation import Run, Score

# A breakdown of a run -> the table's name, and the end of its caption.
BREAKDOWNS = {
    "domain": ("domain", "domain"),
    "level": ("level", "level"),
    "language": ("language", "language"),
    "length_tier": ("length-tier", "length tier"),
    "characters": ("length", "the question's length in characters"),
    "negation": ("negation", "whether the question has a negation"),
}


def list_result_tables(material: Material) -> Iterator[Table]:
    """Nothing, if no model has been evaluated on this release."""
    if not material.ranking:
        return
    runs = material.runs
    yield _tabulate_overall(material, material.ranking)
    for breakdown, (name, by_what) in BREAKDOWNS.items():
        yield _tabulate_breakdown(material, breakdown, f"results-by-{name}", f"Accuracy (%) by {by_what}.")
    yield _tabulate_subjects(runs)
    yield _tabulate_prompts(list(runs.values()))
    if confident := {name: run for name, run in runs.items() if "confidence" in run.by}:
        yield _tabulate_confidence(confident)


def _tabulate_overall(material: Material, ranking: Ranking) -> Table:
    def show(score: Score) -> Sequence[Cell]:
        return 100 * score.accuracy, 100 * score.low, 100 * score.high

    rows = [
        (place + 1, name, *show(run.overall), ranking.describe_beaten(place))
        for place, (name, run) in enumerate(material.runs.items())
    ]
    footer: list[Sequence[Cell]] = [(None, "Guessing", 100 * ranking.runs[0].chance, None, None, "")]
    caption = (
        f"Accuracy (%) on {ranking.board.items:,} test items, with its 95% Wilson interval. Beats lists the ranks that "
        f"a model is better than by McNemar's exact test with Holm's correction, at the {LEVEL:.0%} level."
    )
    if human := material.annotators:
        footer.append((None, "Annotators", *show(human), ""))
        caption += f" The annotators' score is from {human.items:,} answers to check items, not from the same items."
    return Table("results", caption, ("Rank", "Model", "Acc.", "Low", "High", "Beats"), rows, footer)


def _tabulate_breakdown(material: Material, breakdown: str, name: str, caption: str) -> Table:
    runs = material.runs
    # In the order of the benchmark's own tables, where levels go from the lowest to the highest.
    order = [row[breakdown] for row in material.statistics["by"].get(breakdown, ())]
    groups = sorted(next(iter(runs.values())).by[breakdown], key=lambda score: order.index(score.label) if order else 0)
    labels = [score.label for score in groups]
    rows = [
        (model, *_list_accuracies(run, breakdown, labels), 100 * run.overall.accuracy) for model, run in runs.items()
    ]
    sizes = [score.items for score in groups]
    header = ("Model", *(label or UNSTATED for label in labels), "All")
    return Table(name, caption, header, rows, [("Items", *sizes, sum(sizes))])


def _list_accuracies(run: Run, breakdown: str, labels: Sequence[str | None]) -> list[float | None]:
    accuracies = {score.label: 100 * score.accuracy for score in run.by[breakdown]}
    return [accuracies.get(label) for label in labels]


def _tabulate_subjects(runs: dict[str, Run]) -> Table:
    subjects = next(iter(runs.values())).by["subdomain"]
    columns = [_list_accuracies(run, "subdomain", [score.label for score in subjects]) for run in runs.values()]
    rows = [(score.label, score.items, *cells) for score, *cells in zip(subjects, *columns, strict=True)]
    total: Sequence[Cell] = (
        "All",
        sum(score.items for score in subjects),
        *(100 * run.overall.accuracy for run in runs.values()),
    )
    return Table("results-by-subject", "Accuracy (%) by subject.", ("Subject", "Items", *runs), rows, [total])


def _tabulate_prompts(runs: list[Run]) -> Table:
    ways = sorted({(run.setup.prompt, run.setup.shots) for run in runs})
    models: dict[str, tuple[str, dict[tuple[str, int], float]]] = {}
    for run in runs:
        same_model = run.setup.model_dump_json(exclude={"prompt", "shots"})
        _, accuracies = models.setdefault(same_model, (name_model(run), {}))
        accuracies[run.setup.prompt, run.setup.shots] = 100 * run.overall.accuracy
    return Table(
        "results-by-prompt",
        "Accuracy (%) by the prompt's language and the number of examples.",
        ("Model", *(f"{prompt.capitalize()}, {shots}-shot" for prompt, shots in ways)),
        [(name, *map(accuracies.get, ways)) for name, accuracies in models.values()],
    )


def _tabulate_confidence(runs: dict[str, Run]) -> Table:
    return Table(
        "results-by-confidence",
        "Accuracy and mean confidence (%). Confidence is the chosen letter's share of the letters' probability. "
        "ECE is the mean gap between confidence and accuracy, over bands of confidence.",
        ("Model", "Acc.", "Confidence", "ECE"),
        [
            (
                name,
                100 * run.overall.accuracy,
                100 * (run.overall.confidence or 0.0),
                100 * (run.calibration_error or 0.0),
            )
            for name, run in runs.items()
        ],
    )
