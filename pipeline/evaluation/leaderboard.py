"""Show the stored runs. Runs are ranked together only if they answered the same items of the same release."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from markupsafe import Markup

from pipeline.evaluation.exam import digest_release
from pipeline.evaluation.stored_runs import read_runs
from pipeline.html.charts import Bar, draw_bars
from pipeline.html.templates import open_templates
from pipeline.project import Project
from pipeline.release.manifest import MANIFEST, read_manifest
from pipeline.util.files import replacing, write_json
from schemas.evaluation import Board, Run, Score, Setup

HERE = Path(__file__).parent
PAGE, DATA = "evaluation.html", "evaluation.json"
TITLES = {
    "domain": "Domain",
    "subdomain": "Subdomain",
    "level": "Level",
    "language": "Language",
    "length_tier": "Length tier",
    "characters": "Length in characters",
    "negation": "Negation",
    "confidence": "Confidence",
}


class Ranking(NamedTuple):
    board: Board
    # Whether it is of the release in build/.
    current: bool
    # The best first.
    runs: list[Run]


def rank_runs(project: Project) -> list[Ranking]:
    """The current release's first, then the others from the latest; within a release, the largest subset first."""
    manifest = read_manifest(project.release / MANIFEST)
    current = digest_release(manifest) if manifest else None
    boards: dict[Board, list[Run]] = defaultdict(list)
    latest: dict[str, str] = {}
    for run in sorted(read_runs(project), key=lambda run: run.finished):
        boards[run.board].append(run)
        latest[run.board.release] = run.finished
    rankings = [
        Ranking(board, board.release == current, sorted(runs, key=lambda run: -run.overall.right))
        for board, runs in boards.items()
    ]
    return sorted(rankings, key=lambda one: (one.current, latest[one.board.release], one.board.items), reverse=True)


def write_leaderboard(project: Project, rankings: Sequence[Ranking]) -> Path:
    """The page's path. It holds its own styles and charts, and has no script."""
    environment = open_templates(HERE)
    environment.filters["label"] = _label
    page = environment.get_template("leaderboard.html.jinja").render(
        title=project.settings.title,
        style=Markup((HERE.parent / "report" / "report.css").read_text(encoding="utf-8")),
        rankings=rankings,
        titles=TITLES,
        describe_board=_describe_board,
        describe_setup=_describe_setup,
        list_cautions=_list_cautions,
        draw_accuracy=_draw_accuracy,
        draw_confidence=_draw_confidence,
    )
    with replacing(project.build / PAGE, durable=False) as draft:
        draft.write_bytes(page.encode())
    write_json(project.build / DATA, dump_rankings(rankings), durable=False)
    return project.build / PAGE


def dump_rankings(rankings: Sequence[Ranking]) -> list[dict[str, object]]:
    return [
        board.model_dump() | {"current": current, "runs": [run.model_dump(exclude={"board"}) for run in runs]}
        for board, current, runs in rankings
    ]


def format_run(run: Run) -> str:
    sections = {"": [run.overall]} | {title: run.by[name] for name, title in TITLES.items() if name in run.by}
    width = max(len(_label(score)) for scores in sections.values() for score in scores)
    lines = [f"{run.setup.model} ({_describe_setup(run.setup)})", f"  {'':{width}}    items  accuracy (95% interval)"]
    for title, scores in sections.items():
        lines += [title] if title else []
        lines += [f"  {_label(score):{width}}  {score.items:>7,}  {_format_score(score)}" for score in scores]
    return "\n".join([*lines, *_list_cautions(run)])


def format_ranking(ranking: Ranking) -> str:
    rows = [f"  {_format_score(run.overall)}  {run.setup.model} ({_describe_setup(run.setup)})" for run in ranking.runs]
    return "\n".join([_describe_board(ranking), *rows])


def _format_score(score: Score) -> str:
    return f"{score.accuracy:6.1%} ({score.low:6.1%} to {score.high:6.1%})"


def _label(score: Score) -> str:
    return score.label or "not stated"


def _describe_board(ranking: Ranking) -> str:
    board = ranking.board
    drawn = f"{board.items:,} of {board.test_items:,} test items (draw {board.subset[:6]})"
    items = f"all {board.items:,} test items" if board.items == board.test_items else drawn
    return f"{'Current release' if ranking.current else 'Release'} {board.release[:8]}: {items}"


def _describe_setup(setup: Setup) -> str:
    arguments = [f"{name}={value}" for name, value in setup.arguments.items()]
    chat = ["chat template"] if setup.chat_template else []
    return ", ".join([setup.backend, f"{setup.prompt} prompt", f"{setup.shots}-shot", *chat, *arguments])


def _list_cautions(run: Run) -> list[str]:
    cautions = {
        "Unparseable replies, counted as wrong": run.overall.unparseable,
        f"Items that had fewer than {run.setup.shots} examples, for want of dev items": run.short_of_shots,
    }
    return [f"{caution}: {count:,}." for caution, count in cautions.items() if count]


def _draw_accuracy(scores: Sequence[Score], title: str) -> Markup:
    bars = (Bar(f"{_label(score)} ({score.items:,})", score.accuracy, (score.low, score.high)) for score in scores)
    return draw_bars(bars, title, form="{:.1%}", most=1)


def _draw_confidence(scores: Sequence[Score], title: str) -> Markup:
    bars = (Bar(f"{_label(score)} ({score.items:,})", score.confidence or 0) for score in scores)
    return draw_bars(bars, title, form="{:.1%}", most=1)
