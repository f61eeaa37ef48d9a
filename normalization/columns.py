"""Apply rules to a whole column. The result is that of `apply_rules`, but Python sees only strings that need it."""

from collections.abc import Sequence

import polars as pl

from normalization.rules import MAX_ROUNDS, Rule, any_pattern

STEPS = pl.Schema({"at": pl.UInt32, "rule": pl.String, "before": pl.String, "after": pl.String})


def apply_to_column(
    texts: pl.Series, rules: Sequence[Rule], *, first: Sequence[Rule] | None = None
) -> tuple[pl.Series, pl.DataFrame]:
    """The repaired column, and each step in order with its position. `first` is as for `apply_rules`."""
    steps = [STEPS.to_frame()]
    places, active = pl.int_range(texts.len(), dtype=pl.UInt32, eager=True), first or rules
    if active[0].deletes:
        # Most strings with bidi marks have no other fault, and so need not meet the other rules.
        texts = _apply_rule(texts, places, active[0], steps)
    texts = open_ = texts.clone()
    for _ in range(MAX_ROUNDS):
        suspects = open_.str.contains(any_pattern(rule.sign for rule in active)).arg_true()
        if suspects.is_empty():
            break
        places, start = places.gather(suspects), open_.gather(suspects)
        open_ = start
        for rule in active:
            open_ = _apply_rule(open_, places, rule, steps)
        changed = open_ != start
        places, open_, active = places.filter(changed), open_.filter(changed), rules
        texts = texts.scatter(places, open_)
    return texts, pl.concat(steps)


def _apply_rule(texts: pl.Series, places: pl.Series, rule: Rule, steps: list[pl.DataFrame]) -> pl.Series:
    hits = texts.str.contains(rule.sign).arg_true()
    if hits.is_empty():
        return texts
    before = texts.gather(hits)
    if rule.deletes:
        after = before.str.replace_all(rule.sign, "")
    else:
        listed = before.to_list()
        fixed = {text: rule.fix(text) for text in set(listed)}
        after = pl.Series([fixed[text] for text in listed], dtype=pl.String)
    step = pl.DataFrame({"at": places.gather(hits), "before": before, "after": after}).filter(before != after)
    steps.append(step.with_columns(rule=pl.lit(rule.name)).select(STEPS.names()))
    return texts.clone().scatter(hits, after)
