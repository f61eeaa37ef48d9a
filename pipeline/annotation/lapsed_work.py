"""Say how much of people's work no longer applies, and why. It is kept, and counts again if its text returns."""

import polars as pl

from pipeline.annotation.ballots import either
from pipeline.identity.register import Register
from pipeline.tables.groups import is_among
from pipeline.util.terminal import phrase_count

CAUSES = {
    True: "whose meaning has changed",
    False: "that no source has any more, or that cleaning now leaves out",
}


def describe_lapsed_work(
    ballots: pl.DataFrame, rulings: pl.DataFrame, pairs: pl.DataFrame, register: Register
) -> list[str]:
    """Return a sentence for each cause."""
    lapsed: dict[bool, list[str]] = {True: [], False: []}
    for copy, gone in register.gone.items():
        if not register.find_home(copy):
            lapsed[gone.reworded_as is not None].append(copy)
    votes = ballots.select("copy", count=pl.sum_horizontal(either("flagged").is_not_null())).filter(pl.col("count") > 0)

    notes = []
    for is_reworded, names in lapsed.items():
        copies = pl.Series(names, dtype=pl.String)
        own_votes, own_rulings = (work.filter(is_among("copy", copies)) for work in (votes, rulings))
        is_own = is_among("a", copies) | is_among("b", copies)
        own_pairs, pairs = pairs.filter(is_own), pairs.filter(~is_own)
        counts = {"vote": own_votes["count"].sum(), "ruling": own_rulings.height, "pair decision": own_pairs.height}
        if work := ", ".join(phrase_count(int(count), name) for name, count in counts.items() if count):
            touched = pl.concat([own_votes["copy"], own_rulings["copy"], own_pairs["a"], own_pairs["b"]])
            rows = register.table.filter(is_among("lasting_id", copies), is_among("lasting_id", touched))["id"]
            questions = phrase_count(len(rows), "question")
            notes.append(f"Set aside: {work}, on {questions} {CAUSES[is_reworded]}, such as {rows[0]}.")
    return notes
