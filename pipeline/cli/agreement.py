"""The `agreement` command."""

import json
from pathlib import Path

from pipeline.cli import JsonFlag, ProjectFolder, app


@app.command()
def agreement(folder: ProjectFolder = Path(), as_json: JsonFlag = False) -> None:
    """Tally the votes and measure how far the annotators agree."""
    from pipeline.annotation.agreement import report_agreement
    from pipeline.project import open_project

    report = report_agreement(open_project(folder))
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
