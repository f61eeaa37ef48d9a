"""Every figure of the report and the card is counted again here, from the ledger and the released files."""

import re
import shutil
from collections import Counter
from statistics import mean

import polars as pl
import pytest
from selectolax.lexbor import LexborHTMLParser

from tests.helpers import ROOT
from tests.projects import Trial

OUTCOMES = ("released", "merged", "held", "dropped")


@pytest.fixture(scope="module")
def sample(tmp_path_factory):
    """The sample has PDFs, whose pages are counted in the funnel too."""
    ignored = shutil.ignore_patterns("build", "state")
    trial = Trial(shutil.copytree(ROOT / "data/sample", tmp_path_factory.mktemp("sample") / "sample", ignore=ignored))
    trial.build()
    return trial


@pytest.fixture(params=["built", "sample"])
def project(request):
    return request.getfixturevalue(request.param)


def read_numbers(text):
    return [float(number.replace(",", "")) for number in re.findall(r"(?<![\w.])[-+]?\d[\d,]*(?:\.\d+)?", text)]


def read_cells(rows):
    """Each table row that has figures, as its labels and its figures. An empty cell is 0."""
    return [
        ([cell.text() for cell in row.css("td:not(.number)")], [sum(read_numbers(cell.text())) for cell in cells])
        for row in rows
        if (cells := row.css("td.number"))
    ]


def read_report(trial):
    return LexborHTMLParser((trial.project.build / "report.html").read_text(encoding="utf-8"))


def count_items(ledger, **wanted):
    return len({row["item_id"] for row in ledger if wanted.items() <= row.items()})


def check_funnel(lines, ledger, released):
    """`lines` are (stage, unit, [kept, merged, held, dropped])."""
    before = 0
    for stage, unit, (kept, merged, held, dropped) in lines:
        assert [held, dropped] == [count_items(ledger, stage=stage, outcome=outcome) for outcome in OUTCOMES[2:]]
        if unit == "items":
            # These two stages bring new rows in.
            assert stage in ("collect", "extract") or before == kept + merged + held + dropped
            before = kept
    assert before == released
    assert released + sum(sum(counts[1:]) for *_, counts in lines) == len(ledger)


def test_the_report_s_outcomes_are_the_ledger_s(project):
    page, ledger, items = read_report(project), list(project.ledger.values()), project.items
    rows = [sum(row["outcome"] == outcome for row in ledger) for outcome in OUTCOMES]

    assert [read_numbers(tile.text())[0] for tile in page.css("#outcomes b")] == [len(ledger), *rows]
    lines = read_cells(page.css(".funnel tr"))
    stages = [(labels[0], labels[2], counts) for labels, counts in lines if len(labels) == 3]
    check_funnel(stages, ledger, len(items))
    totals, difference, last = (counts for _, counts in lines[len(stages) :])
    assert totals == [len(items), *(sum(counts[at] for *_, counts in stages) for at in (1, 2, 3))]
    assert [a + b for a, b in zip(totals, difference, strict=True)] == last == rows

    reasons = Counter(row["reason"] for row in ledger if row["reason"])
    assert len(page.css("[id^=reason-]")) == len(reasons)
    for reason, count in reasons.items():
        in_items = count_items(ledger, reason=reason)
        assert (
            read_numbers(page.css_first(f"#reason-{reason} summary").text())
            == [count, in_items][: 1 + (in_items != count)]
        )

    pairs = pl.read_parquet(project.project.build / "review.parquet").select("a", "b").rows()
    both = sum(a in items and b in items for a, b in pairs)
    assert read_numbers(page.css_first("#pairs summary").text()) == [len(pairs), both, len(pairs) - both]
    assert page.css_first("#finding-doubtful_pairs b").text() == str(both)


def test_the_report_s_contents_are_the_release_s(project):
    page, languages = read_report(project), project.project.profile.languages
    items = [
        item | {"level": item["level"] or "not stated", "key_basis": item["provenance"]["key_basis"]}
        for item in project.items.values()
    ]
    fields = {"length": "length_tier", "position": "correct_key", "how": "key_basis"}
    sources = Counter(name for item in items for name in {place["name"] for place in item["source"]})
    charts = {chart.attributes["aria-label"].split()[2]: chart for chart in page.css("svg")}

    assert len(charts) >= 7
    for name, chart in charts.items():
        bars = dict(tip.text().rsplit(": ", 1) for tip in chart.css("title"))
        counts = sources if name == "source" else Counter(item[fields.get(name, name)] for item in items)
        assert bars == {label: f"{count:,}" for label, count in counts.items()}
    dev = sum(item["split"] == "dev" for item in items)
    assert read_numbers(page.css_first(".top p").text()) == [len(charts["subdomain"].css("rect")), len(sources), dev]

    def choose(*labels, columns):
        return [item for item in items if {*labels} <= {languages.get(item[name], item[name]) for name in columns}]

    for labels, counts in read_cells(page.css("#by-length tr")):
        chosen = choose(labels[-1], columns=["subdomain" if labels[1:] else "domain"])
        short, dev = (
            sum(item[name] == value for item in chosen) for name, value in (("length_tier", "short"), ("split", "dev"))
        )
        assert counts == [len(chosen), round(100 * (len(chosen) / len(items)), 1), short, len(chosen) - short, dev]
    for labels, counts in read_cells(page.css("#mean-lengths tr")):
        chosen = choose(*labels, columns=["domain", "subdomain", "level", "language"])
        assert counts == [
            len(chosen),
            *(round(mean(len(item[name]) for item in chosen), 1) for name in ("question", "answer")),
        ]


def test_the_report_s_votes_and_doubts_are_those_that_were_given(built):
    page, doubts = read_report(built), pl.read_parquet(built.project.build / "doubts.parquet")

    tally = dict(
        zip(
            (cell.text() for cell in page.css("#tally th.number")), read_cells(page.css("#tally tr"))[0][1], strict=True
        )
    )
    assert {name: count for name, count in tally.items() if count} == {"agreed": 2, "disagreed": 1, "all": 3}
    assert [counts for _, counts in read_cells(page.css("#annotators tr"))] == [[2, 100, 0, 0]] * 2
    assert read_numbers(page.css_first("#doubt-counts").text(separator=" ")) == [1, (doubts["score"] >= 0.5).sum()]
    assert read_cells(page.css("#models tr"))[0][1] == [30, 96.7]
    assert read_cells(page.css("#wrong-keys tr"))[0][1][0] == 30


def test_the_card_s_figures_are_the_ledger_s_and_the_release_s(project):
    card = (project.project.release / "README.md").read_text(encoding="utf-8").partition("\n---\n")[2]
    ledger, items = list(project.ledger.values()), list(project.items.values())
    tables = {}
    for block in re.findall(r"(?m)(?:^\|.*\n)+", card):
        header, _, *rows = ([cell.strip(" `") for cell in line.split("|")[1:-1]] for line in block.splitlines())
        tables[header[0]] = rows

    def read_line(words):
        return read_numbers(next(line for line in card.splitlines() if words in line))

    splits = [sum(item["split"] == split for item in items) for split in ("test", "dev")]
    assert read_line("multiple-choice questions in") == [
        len(items),
        len({item["subdomain"] for item in items}),
        *splits,
    ]
    outcomes = Counter(row["outcome"] for row in ledger)
    assert read_line("The sources gave") == [len(ledger), *(outcomes[name] for name in OUTCOMES)]
    lines = [(stage, unit, [sum(read_numbers(cell)) for cell in counts]) for stage, unit, *counts in tables["stage"]]
    check_funnel(lines, ledger, len(items))
    assert len(tables["left out at"]) == len(
        {(row["stage"], row["reason"]) for row in ledger if row["outcome"] in OUTCOMES[2:]}
    )
    for stage, _, count, why in tables["left out at"]:
        assert read_numbers(count) == [count_items(ledger, stage=stage, reason=why.replace(" ", "_"))]
    for config, *_, test, dev in tables["config"]:
        files = [
            project.project.release.glob(f"data/{'*' if config == 'all' else config}/{split}.parquet")
            for split in ("test", "dev")
        ]
        assert read_numbers(f"{test} {dev}") == [sum(pl.read_parquet(file).height for file in found) for found in files]
    for name, count, *_ in tables["source"]:
        assert int(count) == sum(
            name.replace("\\", "") in [place["name"] for place in item["source"]] for item in items
        )
    bases = Counter(item["provenance"]["key_basis"] for item in items)
    assert {basis: int(count) for basis, count, _ in tables["key_basis"]} == bases
    assert read_line("source's word alone") == [bases["source"], round(100 * bases["source"] / len(items))]
    assert read_line("have no level") == [sum(item["level"] is None for item in items)]
