"""Apply rules to a whole column. The result is that of `apply_rules`, but Python sees only strings that need it."""

from collections.abc import Sequence

import polars as pl

from normalization.rules import MAX_ROUNDS, Rule

STEPS = pl.Schema({"at": pl.UInt32, "rule": pl.String, "before": pl.String, "after": pl.String})


def apply_to_column(
    texts: pl.Series, rules: Sequence[Rule], *, first: Sequence[Rule] | None = None
) -> tuple[pl.Series, pl.DataFrame]:
    """The repaired column, and each step in order with its position.

    `first` replaces `rules` in the first round, for text that the others are known to leave alone.
    """
    steps = [STEPS.to_frame()]
    open_ = texts.to_frame("text").with_row_index("at")
    texts = texts.clone()
    for round_ in range(MAX_ROUNDS):
        active = rules if round_ or first is None else first
        open_ = open_.filter(pl.col("text").str.contains("|".join(f"(?:{rule.sign})" for rule in active)))
        if open_.is_empty():
            break
        places, start, current = open_["at"], open_["text"], open_["text"].clone()
        for rule in active:
            hits = current.str.contains(rule.sign).arg_true()
            if hits.len():
                before = current.gather(hits)
                after = _fix(before, rule)
                step = pl.DataFrame({"at": places.gather(hits), "before": before, "after": after})
                steps.append(
                    step.filter(before != after).select("at", pl.lit(rule.name).alias("rule"), "before", "after")
                )
                current = current.scatter(hits, after)
        open_ = pl.DataFrame({"at": places, "text": current}).filter(current != start)
        texts = texts.scatter(open_["at"], open_["text"])
    return texts, pl.concat(steps)


def _fix(texts: pl.Series, rule: Rule) -> pl.Series:
    if rule.replacement is not None:
        return texts.str.replace_all(rule.sign, rule.replacement.replace("\\", "$"))
    listed = texts.to_list()
    fixed = {text: rule.fix(text) for text in set(listed)}
    return pl.Series([fixed[text] for text in listed], dtype=pl.String)
