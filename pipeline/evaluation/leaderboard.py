"""Show the rankings: as a page, as JSON, and as text for the terminal."""

import json
from collections.abc import Sequence
from pathlib import Path

from markupsafe import Markup

from pipeline.evaluation.rankings import Ranking, score_annotators
from pipeline.html.charts import Bar, draw_bars
from pipeline.html.templates import open_templates
from pipeline.project import Project
from pipeline.release.manifest import STATISTICS
from pipeline.util.files import replacing, write_json
from schemas.evaluation import Run, Score, Setup
from schemas.vote import KeyBasis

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


def write_leaderboard(project: Project, rankings: Sequence[Ranking]) -> None:
    """Write the page and its data, or remove them if there is no run. The page has no script, and makes no request."""
    if not rankings:
        for name in (PAGE, DATA):
            (project.build / name).unlink(missing_ok=True)
        return
    environment = open_templates(HERE)
    environment.filters["label"] = _label
    page = environment.get_template("leaderboard.html.jinja").render(
        title=project.settings.title,
        style=Markup((HERE.parent / "html" / "page.css").read_text(encoding="utf-8")),
        rankings=rankings,
        annotators=score_annotators(project),
        assisted=describe_assistance(project),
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


def dump_rankings(rankings: Sequence[Ranking]) -> list[dict[str, object]]:
    """The rankings as JSON. A comparison names two runs by their places in `runs`."""
    return [
        board.model_dump()
        | {"current": current, "runs": [run.model_dump(exclude={"board"}) for run in runs]}
        | {"comparisons": [pair._asdict() | {"real": pair.is_real} for pair in comparisons]}
        for board, current, runs, comparisons in rankings
    ]


def describe_assistance(project: Project) -> str | None:
    """A caution, if some keys of the release in build/ rest on one vote and a model's answer."""
    path = project.release / STATISTICS
    bases = json.loads(path.read_bytes())["by"]["key_basis"] if path.exists() else []
    if not (count := sum(row["items"] for row in bases if row["key_basis"] == KeyBasis.ASSISTED)):
        return None
    return (
        f"{count:,} keys of the current release rest on one annotator and a model that chose the same option. "
        "That slightly favours the checking models, which the dataset card names."
    )


def format_run(run: Run) -> str:
    """One run's scores, with all their breakdowns."""
    sections = {"": [run.overall]} | {title: run.by[name] for name, title in TITLES.items() if name in run.by}
    width = max(len(_label(score)) for scores in sections.values() for score in scores)
    lines = [f"{run.setup.model} ({_describe_setup(run.setup)})", f"  {'':{width}}    items  accuracy (95% interval)"]
    for title, scores in sections.items():
        lines += [title] if title else []
        lines += [f"  {_label(score):{width}}  {score.items:>7,}  {_format_score(score)}" for score in scores]
    return "\n".join([*lines, *_list_cautions(run)])


def format_ranking(ranking: Ranking) -> str:
    """One line for each run, which says which of the others it really beats."""
    lines = [_describe_board(ranking)]
    for place, run in enumerate(ranking.runs):
        beaten = ranking.describe_beaten(place)
        line = f"{place + 1:>3}. {_format_score(run.overall)}  {run.setup.model} ({_describe_setup(run.setup)})"
        lines.append(line + (f"; really better than {beaten}" if beaten else ""))
    return "\n".join(lines)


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
