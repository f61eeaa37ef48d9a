"""The headline numbers, under the names of their LaTeX commands. A number that is not known has no command."""

from pipeline.paper.latex import format_numbers
from pipeline.paper.material import Material
from pipeline.paper.table import Cell
from schemas.ledger import Outcome

DECIMALS = {"CohenKappa": 3, "KrippendorffAlpha": 3}


def write_numbers(material: Material) -> str:
    """The text of numbers.tex. Shares are percentages, without the sign."""
    statistics = material.statistics
    by, agreement = statistics["by"], statistics["agreement"]
    dev = sum(row["dev"] for row in by["split"])
    numbers: dict[str, Cell] = {
        "NumItems": statistics["items"],
        "NumTestItems": statistics["items"] - dev,
        "NumDevItems": dev,
        "NumDomains": len(by["domain"]),
        "NumSubjects": len(by["subdomain"]),
        "NumLevels": sum(row["level"] is not None for row in by["level"]),
        "NumLanguages": len(by["language"]),
        "NumSources": len(statistics["sources"]),
        "NumRows": sum(material.outcomes.values()),
        **{f"Num{outcome.title()}Rows": material.outcomes.get(outcome, 0) for outcome in Outcome},
        "NumAnnotatedQuestions": sum(agreement["tally"].values()),
        "ObservedAgreement": agreement["observed"] and 100 * agreement["observed"],
        "CohenKappa": agreement["cohen_kappa"],
        "KrippendorffAlpha": agreement["krippendorff_alpha"],
        "HumanAccuracy": 100 * material.annotators.accuracy if material.annotators else None,
    }
    if runs := material.runs:
        name, best = next(iter(runs.items()))
        numbers |= {
            "NumModels": len({run.setup.model for run in runs.values()}),
            "NumEvaluatedItems": best.board.items,
            "BestModel": name,
            "BestAccuracy": 100 * best.overall.accuracy,
            "ChanceAccuracy": 100 * best.chance,
        }
    return format_numbers({name: value for name, value in numbers.items() if value is not None}, DECIMALS)
