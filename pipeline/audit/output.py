"""Write an audit as JSON, which has every case, or as text for the terminal, which shows a few."""

from collections.abc import Iterator
from itertools import groupby
from typing import Any

import orjson
import polars as pl
from rapidfuzz.distance import Prefix

from pipeline.audit.checks import Audit
from pipeline.audit.findings import Finding
from pipeline.audit.keys import KeyAudit, Skew
from pipeline.html.display import shorten
from pipeline.util.terminal import phrase_count

EXAMPLES = 3
ROWS_OF_A_CASE = 4
WIDTH = 70


def write_json(audit: Audit) -> str:
    """The whole audit, for programs."""
    findings = {
        finding.name: {
            "section": finding.section.name.lower(),
            "meaning": finding.meaning,
            "counts": {"rows": len(finding.rows)} | {name.replace(" ", "_"): n for name, n in finding.counts.items()},
            "rows": finding.rows,
            "cases": finding.cases.to_dicts(),
        }
        for finding in audit.findings
    }
    keys = audit.keys
    fields = {
        "rows": audit.rows,
        "splits": audit.splits,
        "findings": findings,
        "keys": _list_skew(keys.skew) | {"without_catch_alls": _list_skew(keys.plain_skew)},
        "catch_alls": keys.catch_alls,
        "shortcuts": {shortcut.name: shortcut for shortcut in keys.shortcuts},
    }
    return orjson.dumps(fields, default=pl.Series.to_list).decode()


def _list_skew(skew: Skew) -> dict[str, Any]:
    return vars(skew) | {"skewed": skew.skewed}


def write_text(audit: Audit, *, suggest_page: bool = True) -> str:
    """The audit for the terminal, with a few cases of each finding."""
    splits = ", ".join(f"{count:,} {split}" for split, count in audit.splits.items())
    lines = [phrase_count(audit.rows, "row") + (f": {splits}" if splits else ", with no splits")]
    for section, findings in groupby(audit.findings, key=lambda finding: finding.section):
        lines += ["", section, *_write_section(list(findings))]
    lines += _write_keys(audit.keys)
    if suggest_page:
        lines += ["", "To see every case with its whole rows, add -o audit.html. For programs, add --json."]
    return "\n".join(map(_reveal, lines))


def _write_section(findings: list[Finding]) -> Iterator[str]:
    for finding in findings:
        if finding.cases.height:
            yield f"  {finding.name}: {count_finding(finding)}. {finding.meaning}"
            for case in finding.cases.head(EXAMPLES).iter_rows(named=True):
                for at, (row, text, remark) in enumerate(_describe_case(case)):
                    yield f"    {' ' if at else '-'} {row}: " + " | ".join(filter(None, (shorten(text, WIDTH), remark)))
    if absent := [finding.name for finding in findings if finding.cases.is_empty()]:
        yield f"  none: {', '.join(absent)}"


def count_finding(finding: Finding, row_word: str = "row", without: str = "") -> str:
    """A finding's counts with their units, such as "10 rows, 5 groups". The unit `without` is left out."""
    counts = {f"{row_word}s": len(finding.rows)} | finding.counts
    counts.pop(f"{without}s", None)
    return ", ".join(f"{count:,} {_make_singular(name) if count == 1 else name}" for name, count in counts.items())


def _make_singular(name: str) -> str:
    return name.replace("copies", "copy").removesuffix("s")


def _describe_case(case: dict[str, Any]) -> list[tuple[str, str, str]]:
    """A case's first rows: each one's name, its text, and a remark on it."""
    if "questions" in case:
        copies = list(zip(case["rows"], case["splits"], case["questions"], case["answers"], strict=True))
        # In a large group, the copies that differ in split or answer are the ones to see.
        firsts = {(copy[1], copy[3]): copy for copy in reversed(copies)}.values()
        return [
            (f"{row} ({split})" if split else row, question, f"key: {shorten(answer, WIDTH)}" if answer else "")
            for row, split, question, answer in sorted(copies, key=lambda copy: copy not in firsts)[:ROWS_OF_A_CASE]
        ]
    [row] = case["rows"]
    if "before" in case:
        start = max(0, Prefix.similarity(case["before"], case["after"]) - WIDTH // 4)
        before, after = ("…" * bool(start) + shorten(case[side][start:], WIDTH // 2) for side in ("before", "after"))
        return [(row, before, f"becomes {after}")]
    if "words" in case:
        return [(row, " ".join(case["words"]), "")]
    detail = (case.get("detail") or "").removeprefix(f"{row}: ")
    return [(row, case["question"], shorten(detail, 2 * WIDTH))]


def _write_keys(keys: KeyAudit) -> Iterator[str]:
    if not keys.shortcuts:
        return
    yield from ("", "Keys")
    for letter, count in keys.skew.counts.items():
        yield f"  {letter}: {count:,}, where chance gives {keys.skew.expected[letter]:,.0f}"
    yield from (f"  {sentence}" for sentence in describe_keys(keys))
    yield from ("", "Without reading the question")
    for shortcut in keys.shortcuts:
        low, high = shortcut.interval
        verdict = f"Beats chance, as in {'; '.join(shortcut.rows.head(EXAMPLES))}." * shortcut.beats_chance
        yield (
            f"  {shortcut.meaning}: {shortcut.accuracy:.1%} ({low:.1%} to {high:.1%}) of "
            f"{phrase_count(shortcut.tried, 'row')}; chance is {shortcut.chance:.1%}. {verdict}".rstrip()
        )


def describe_keys(keys: KeyAudit, row_word: str = "row") -> Iterator[str]:
    """Sentences on whether the keys favour a position, and on how often "none of these" is right."""
    yield f"The keys are {_judge_skew(keys.skew)}."
    if keys.plain_skew != keys.skew:
        yield f'In {row_word}s with no "none of these" or "all of these", they are {_judge_skew(keys.plain_skew)}.'
    for name, found in keys.catch_alls.items():
        if len(found.offered):
            offered, right = (phrase_count(len(rows), "time") for rows in (found.offered, found.right))
            yield f'"{name.replace("_", " ").capitalize()}" is offered {offered} and right {right}.'


def _judge_skew(skew: Skew) -> str:
    if skew.p_value is None:
        return "too few to test"
    p_value = "p < 0.001" if skew.p_value < 0.001 else f"p = {skew.p_value:.3f}"
    return f"skewed ({p_value})" if skew.skewed else f"as even as chance would make them ({p_value})"


def _reveal(line: str) -> str:
    """Invisible characters are often the finding, and a control character could drive the terminal."""
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in line)
