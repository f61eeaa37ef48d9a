"""Measure how far the annotators agree, over the copies that they saw, before any merging."""

from collections import Counter
from typing import Any

import polars as pl

from pipeline.annotation.ballots import SEATS, VERDICT, VERDICTS, either, read_ballots
from pipeline.annotation.imports import sync_votes
from pipeline.annotation.second_votes import mark_sample, spares_votes
from pipeline.annotation.settled_keys import compare_with_keys, list_choices
from pipeline.annotation.store.connection import open_store
from pipeline.project import Project
from pipeline.tables.groups import is_among
from pipeline.tables.receipts import locate_table, scan_table
from schemas.vote import UNSURE

Pairs = Counter[tuple[str, str]]


def report_agreement(project: Project) -> dict[str, Any]:
    """Return all that `imtihan agreement` shows."""
    unmatched = sync_votes(project)
    with open_store(project) as store:
        ballots = mark_sample(read_ballots(store), project)
    report = measure_agreement(ballots) | break_down(ballots)
    if spares_votes(project) and locate_table(project, "assign", "second_votes").exists():
        report["shortcut"] = measure_shortcut(ballots, scan_table(project, "assign", "second_votes").collect())
    with_keys = compare_with_keys(list_choices(ballots), project)
    return report | {"with_settled_keys": with_keys, "unmatched_votes": len(unmatched)}


def measure_agreement(ballots: pl.DataFrame) -> dict[str, Any]:
    """Return the tally and the coefficients. They name nobody, so a release may carry them.

    The ballots have been through `mark_sample`, and the coefficients come from the sample alone.
    """
    tally = dict(ballots["verdict"].value_counts().rows())
    return {"tally": {verdict: tally.get(verdict, 0) for verdict in VERDICTS}} | _measure(_count_choices(ballots))


def measure_shortcut(ballots: pl.DataFrame, plan: pl.DataFrame) -> dict[str, Any]:
    """Count the `assisted` items, and how often a second vote on such an item in the sample `differed`.

    A flag or "unsure" differs too. The second annotator may be the one who is wrong, so `error` is an upper estimate.
    """
    checked = ballots.filter(is_among("copy", plan.filter("spot_checked")["copy"]), VERDICT != "single")
    differed = checked.filter(VERDICT != "agreed").height
    error = round(differed / checked.height, 4) if checked.height else None
    return {"assisted": plan["assisted"].count(), "checked": checked.height, "differed": differed, "error": error}


def break_down(ballots: pl.DataFrame) -> dict[str, list[dict[str, Any]]]:
    """Return the coefficients for each pair, annotator and subdomain."""
    swapped = ballots.rename(
        {"first": "second", "second": "first", "first_choice": "second_choice", "second_choice": "first_choice"}
    )
    # From each annotator's own seat, so that kappa compares one person with their partners.
    both_ways = pl.concat([ballots, swapped.select(ballots.columns)])
    pairs = both_ways.filter(pl.col("first") < pl.col("second"))
    return {
        "by_pair": _measure_by(pairs, pl.format("{} + {}", *SEATS)),
        "by_annotator": _measure_by(both_ways, pl.col("first")),
        "by_subdomain": _measure_by(ballots, pl.col("subdomain").fill_null("(not in the build)")),
    }


def _measure_by(ballots: pl.DataFrame, name: pl.Expr) -> list[dict[str, Any]]:
    groups = _count_choices(ballots.with_columns(name=name), "name").sort("name").partition_by("name")
    return [{"name": group["name"][0]} | _measure(group) for group in groups]


def _count_choices(ballots: pl.DataFrame, *by: str) -> pl.DataFrame:
    voted = ballots.filter("is_sampled", VERDICT != "single")
    answered = pl.col("verdict").is_in(["agreed", "disagreed"]).alias("answered")
    return voted.group_by(*by, either("choice").fill_null(UNSURE), answered).len()


def _measure(counts: pl.DataFrame) -> dict[str, Any]:
    """Without abstentions: both gave a letter and no flag. With them: all pairs, "unsure" being a choice."""
    strict, everything = Pairs(), Pairs()
    for first, second, answered, count in counts.select(either("choice"), "answered", "len").iter_rows():
        everything[first, second] += count
        strict[first, second] += count * answered
    return {
        "pairs": strict.total(),
        "observed": _beat_chance(strict, 0),
        "cohen_kappa": _find_kappa(strict),
        "krippendorff_alpha": _find_alpha(strict),
        "pairs_with_abstentions": everything.total(),
        "cohen_kappa_with_abstentions": _find_kappa(everything),
    }


def _count_seat(pairs: Pairs, seat: int) -> Counter[str]:
    choices = Counter[str]()
    for pair, count in pairs.items():
        choices[pair[seat]] += count
    return choices


def _find_kappa(pairs: Pairs) -> float | None:
    first, second = _count_seat(pairs, 0), _count_seat(pairs, 1)
    return _beat_chance(pairs, sum(first[choice] * second[choice] for choice in first) / max(1, pairs.total() ** 2))


def _find_alpha(pairs: Pairs) -> float | None:
    pooled = _count_seat(pairs, 0) + _count_seat(pairs, 1)
    votes = pooled.total()
    return _beat_chance(pairs, sum(count * (count - 1) for count in pooled.values()) / max(1, votes * (votes - 1)))


def _beat_chance(pairs: Pairs, chance: float) -> float | None:
    if not pairs.total() or chance == 1:
        return None
    observed = sum(count for (first, second), count in pairs.items() if first == second) / pairs.total()
    return round((observed - chance) / (1 - chance), 4)
