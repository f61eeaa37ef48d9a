"""The example questions that `imtihan init` writes, so that a new project builds at once. They are not for release."""

import csv
from collections.abc import Iterable
from functools import cache
from pathlib import Path

HERE = Path(__file__).parent


def read_examples(profile_name: str) -> str:
    """The examples for a profile, as the text of a CSV file. The general ones are sums, which suit any language."""
    own = HERE / f"{profile_name}.csv"
    return (own if own.exists() else HERE / "general.csv").read_text(encoding="utf-8")


def is_starter_example(question: str, options: Iterable[str | None]) -> bool:
    """Whether a question is one of the examples, before or after cleaning and with its options in any order."""
    examples = _index_examples()
    stem = _simplify(question)
    return stem in examples and examples[stem] == {_simplify(text) for text in options if text}


@cache
def _index_examples() -> dict[str, set[str]]:
    rows = (row for path in HERE.glob("*.csv") for row in csv.DictReader(read_examples(path.stem).splitlines()))
    return {_simplify(row["question"]): {_simplify(row[letter]) for letter in "ABCD"} for row in rows}


def _simplify(text: str) -> str:
    return "".join(filter(str.isalnum, text))
