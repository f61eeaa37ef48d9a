"""The tables that describe the benchmark itself. Each count is one of statistics.json or of the ledger."""

from collections.abc import Iterator, Sequence

from pipeline.paper.material import Material
from pipeline.paper.table import UNSTATED, Cell, Table
from pipeline.release.statistics import Rows
from schemas.ledger import Outcome, Reason

VERDICTS = {
    "agreed": "Agreed",
    "disagreed": "Disagreed",
    "flagged": "Flagged",
    "unsure": "Unsure",
    "invalid": "Invalid vote",
    "single": "Fewer than two votes",
}


def list_dataset_tables(material: Material) -> Iterator[Table]:
    """Statistics, sources, the funnel, lengths, keys and agreement."""
    statistics = material.statistics
    by = statistics["by"]
    languages = [row | {"language": material.languages.get(row["language"], row["language"])} for row in by["language"]]
    yield _count_items("domains", by["domain"], {"domain": "Domain"}, "domain")
    yield _count_items("subjects", statistics["subdomains"], {"subdomain": "Subject", "domain": "Domain"}, "subject")
    yield _count_items("levels", by["level"], {"level": "Level"}, "level")
    yield _count_items("languages", languages, {"language": "Language"}, "language")
    yield _count_items("keys", by["correct_key"], {"correct_key": "Key"}, "the letter of the right option")
    yield _count_items("key-basis", by["key_basis"], {"key_basis": "Basis"}, "how their key was established")
    yield Table(
        "sources",
        "Sources and their licences. An item that several sources have counts under each.",
        ("Source", "Licence", "Items"),
        [(row["name"], row["license"] or UNSTATED, row["items"]) for row in statistics["sources"]],
    )
    yield Table(
        "lengths",
        "Items by length tier, and the mean length of the question and of the right option, in characters.",
        ("Domain", "Short", "Long", "Question", "Answer"),
        [
            (
                row["domain"],
                row["short"],
                row["items"] - row["short"],
                row["mean_question_characters"],
                row["mean_answer_characters"],
            )
            for row in by["domain"]
        ],
    )
    yield from _list_funnel_tables(material)
    yield from _list_agreement_tables(material)


def _count_items(name: str, rows: Rows, labels: dict[str, str], by_what: str) -> Table:
    total, dev = (sum(row[count] for row in rows) for count in ("items", "dev"))

    def count(names: Sequence[Cell], items: int, dev: int) -> Sequence[Cell]:
        return (*names, items - dev, dev, items, 100 * items / total)

    return Table(
        name,
        f"Released items by {by_what}.",
        (*labels.values(), "Test", "Dev", "Items", "%"),
        [count([row[label] or UNSTATED for label in labels], row["items"], row["dev"]) for row in rows],
        [count(["All", *[""] * (len(labels) - 1)], total, dev)],
    )


def _list_funnel_tables(material: Material) -> Iterator[Table]:
    funnel = [line for line in material.statistics["funnel"] if line["kept"] or line["held"] or line["dropped"]]
    yield Table(
        "funnel",
        "What each stage kept, merged, held and dropped. The copies of one question count as one item.",
        ("Stage", "Unit", "Kept", "Merged", "Held", "Dropped"),
        [
            (
                line["stage"],
                line["unit"],
                line["kept"],
                line["merged"],
                sum(line["held"].values()),
                sum(line["dropped"].values()),
            )
            for line in funnel
        ],
    )
    yield Table(
        "outcomes",
        "What became of each row of the sources. A page or file that gave no question counts as one row.",
        ("Outcome", "Rows"),
        [(outcome.value, material.outcomes.get(outcome, 0)) for outcome in Outcome],
        [("All", sum(material.outcomes.values()))],
    )
    left_out = [
        (reason.replace("_", " "), Reason(reason).outcome.value, line["stage"], count)
        for line in funnel
        for reason, count in (*line["held"].items(), *line["dropped"].items())
    ]
    if left_out:
        caption = "Why items, or pages at the stages that read pages, were left out."
        yield Table("left-out", caption, ("Reason", "Outcome", "Stage", "Count"), left_out)


def _list_agreement_tables(material: Material) -> Iterator[Table]:
    agreement = material.statistics["agreement"]
    if not (total := sum(agreement["tally"].values())):
        return
    yield Table(
        "votes",
        "What the two annotators said about each question that they were given, before copies were merged.",
        ("Votes", "Questions", "%"),
        [(VERDICTS.get(name, name), count, 100 * count / total) for name, count in agreement["tally"].items()],
        [("All", total, 100.0)],
    )
    measures = {
        "observed": "Observed agreement",
        "cohen_kappa": "Cohen's kappa",
        "krippendorff_alpha": "Krippendorff's alpha",
    }
    rows = [(title, agreement["pairs"], agreement[name]) for name, title in measures.items()]
    rows.append(
        ("Kappa with abstentions", agreement["pairs_with_abstentions"], agreement["cohen_kappa_with_abstentions"])
    )
    caption = "Agreement between annotators, on the questions for which both chose an option and flagged nothing."
    yield Table("agreement", caption, ("Measure", "Questions", "Value"), rows, decimals=3)
