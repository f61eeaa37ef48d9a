"""The `agreement` command."""

import json
from pathlib import Path

from pipeline.cli import JsonFlag, ProjectFolder, app


@app.command()
def agreement(folder: ProjectFolder = Path(), as_json: JsonFlag = False) -> None:
    """Tally the votes and measure how far the annotators agree."""
    from pipeline.annotation.agreement import report_agreement
    from pipeline.project import open_for_reading

    with open_for_reading(folder) as project:
        report = report_agreement(project)
    if as_json:
        print(json.dumps(report, ensure_ascii=False))
        return
    for verdict, count in report["tally"].items():
        print(f"{verdict:<10} {count:>9,}")
    if report["unmatched_votes"]:
        print(f"\n{report['unmatched_votes']:,} votes match no assignment and do not count.")
    columns = {
        "observed": "observed",
        "cohen_kappa": "kappa",
        "krippendorff_alpha": "alpha",
        "cohen_kappa_with_abstentions": "with abstentions",
    }
    print(f"\n{'':<36}{'pairs':>9}" + "".join(f"  {title:>8}" for title in columns.values()))
    for group in ([report | {"name": "all"}], report["by_subdomain"], report["by_annotator"]):
        for row in group:
            figures = "".join(f"{'-':>10}" if row[name] is None else f"{row[name]:>10.3f}" for name in columns)
            print(f"{row['name']:<36}{row['pairs']:>9,}{figures}")
        print()
    if shortcut := report.get("shortcut"):
        print(
            "These figures come from the tenth of the items that always gets two votes. "
            f"{shortcut['assisted']:,} items needed one vote. Of {shortcut['checked']:,} such items in that tenth, "
            f"the second annotator did not confirm {shortcut['differed']:,}.\n"
        )
    if report["with_settled_keys"]:
        print(f"{'Votes on items with a settled key':<36}{'votes':>9}{'right':>10}{'ruled or keyed':>18}{'right':>10}")
    for row in report["with_settled_keys"]:
        share = "-" if row["independent_share"] is None else f"{row['independent_share']:.3f}"
        print(f"{row['name']:<36}{row['votes']:>9,}{row['share']:>10.3f}{row['independent_votes']:>18,}{share:>10}")
