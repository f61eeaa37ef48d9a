"""Where a project stands: the funnel, what is held, and what to do next."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from pipeline.project import Project
from pipeline.tables.receipts import Receipt
from pipeline.util.terminal import phrase_count
from schemas.ledger import DISPUTES, Reason

# The most pressing first. A held row may be a page or one question on it, so only the notes count pages.
NEXT_STEPS = (
    (
        (Reason.PAGE_CAP, Reason.BATCH_PENDING),
        "Build again to go on with the pages that wait; the notes say what they wait for.",
    ),
    ((Reason.UNKNOWN_LABEL,), "Settle the labels of {items} in project.toml; the notes give the lines to add."),
    ((Reason.NEEDS_OCR,), "To read the held pages, set ANTHROPIC_API_KEY or [ocr] base_url, and build again."),
    ((Reason.AWAITING_VOTES,), "Collect votes for {items}: imtihan annotate {project}"),
    (DISPUTES, "Settle the disputes over {items} in the coordinator's pages: imtihan annotate {project}"),
)


def summarize(project: Project, receipts: Sequence[Receipt]) -> dict[str, Any]:
    """The state of the project as plain data, which `status --json` prints."""
    held = sum((Counter(receipt.count.held) for receipt in receipts), Counter[str]())
    done = {receipt.count.stage: receipt.count.kept for receipt in receipts}
    steps = [
        step.format(items=phrase_count(count, "item"), project=project.typed)
        for reasons, step in NEXT_STEPS
        if (count := sum(held[reason] for reason in reasons))
    ]
    if done.get("release") and "publish" not in done:
        publish = f"imtihan publish {project.typed} --repo OWNER/NAME --version X.Y.Z"
        steps.append(f"Read {project.shown}/build/report.html, then publish: {publish}")
    return {
        "funnel": [asdict(receipt.count) for receipt in receipts],
        "released": done.get("release"),
        "release": f"{project.shown}/build/release",
        "held": dict(held.most_common()),
        "notes": [note for receipt in receipts for note in receipt.notes],
        "next": steps,
    }


def tabulate_funnel(summary: dict[str, Any]) -> list[dict[str, Any]]:
    """One row for each stage, with its holds and its drops added up."""
    return [
        line | {"held": sum(line["held"].values()), "dropped": sum(line["dropped"].values())}
        for line in summary["funnel"]
    ]


def format_summary(summary: dict[str, Any]) -> str:
    """The summary as text for the terminal."""
    removals = ("merged", "held", "dropped")
    lines = [f"{'stage':<12} {'kept':>9}      " + "".join(f"{name:>10}" for name in removals)]
    for line in tabulate_funnel(summary):
        counts = "".join(f"{line[name]:>10,}" if line[name] else " " * 10 for name in removals)
        lines.append(f"{line['stage']:<12} {line['kept']:>9,} {line['unit']:<5}{counts}".rstrip())
    if not summary["funnel"]:
        lines.clear()
    if summary["released"] is not None:
        lines += ["", f"Released {phrase_count(summary['released'], 'item')} to {summary['release']}"]
    held = [f"{count:>7,} {reason}: {Reason(reason).meaning}" for reason, count in summary["held"].items()]
    for title, entries in (
        ("Held (items, or pages where the stage counts pages)", held),
        ("Notes", summary["notes"]),
        ("Next", summary["next"]),
    ):
        if entries:
            lines += ["", f"{title}:", *("  " + entry.replace("\n", "\n  ") for entry in entries)]
    return "\n".join(lines).lstrip()
