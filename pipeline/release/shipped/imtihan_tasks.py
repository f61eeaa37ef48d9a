"""Hand this release's items to lm-evaluation-harness. It reads only the files beside it, and needs no imtihan."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any

import datasets
import pyarrow.parquet as pq
from lm_eval.api.samplers import ContextSampler

HERE = Path(__file__).parent
COLUMNS = ["id", "question", "options", "correct_key", "domain", "subdomain", "level", "length_tier", "language"]

# Python has just cached this module inside the release, which would then no longer match its manifest.
if __spec__ and __spec__.cached:
    with suppress(OSError):
        Path(__spec__.cached).unlink()
        Path(__spec__.cached).parent.rmdir()


class FirstExamples(ContextSampler):  # type: ignore[misc]
    """The first dev items, or as many as there are: a small config has few or none, and test never lends any."""

    def sample(self, n: int, *_: Any, **__: Any) -> list[dict[str, Any]]:
        """The first `n` examples."""
        return list(self.df[:n])


def load_items(imtihan: dict[str, Any], **_: Any) -> datasets.DatasetDict:
    """The harness passes the model's arguments too, so ours come under one name."""
    wordings = json.loads((HERE / "prompts.json").read_bytes())[imtihan["prompt"]]
    folder = HERE.parent / "data" / imtihan["config"]
    splits = {
        "test": [item for item in _read(folder / "test.parquet") if item["subdomain"] == imtihan["subdomain"]],
        "dev": _read(folder / "dev.parquet") if imtihan["has_dev"] else [],
    }
    return datasets.DatasetDict(
        {
            split: datasets.Dataset.from_list([_pose(item, wordings[item["language"]]) for item in items])
            for split, items in splits.items()
        }
    )


def _read(path: Path) -> list[dict[str, Any]]:
    with path.open("rb") as file:
        return list(pq.ParquetFile(file).read(COLUMNS).to_pylist())


def _pose(item: dict[str, Any], wording: dict[str, Any]) -> dict[str, Any]:
    options = {letter: text for letter, text in item["options"].items() if text is not None}
    labels = {"subject": item["subdomain"], "level": item["level"]}
    lines = [
        *(f"{wording[kind]}: {wording['names'].get(name, name)}" for kind, name in labels.items() if name),
        f"{wording['question']}: {item['question']}",
        *(f"{letter}. {text}" for letter, text in options.items()),
        f"{wording['answer']}:",
    ]
    return item | {
        "instruction": wording["instruction"] + "\n\n",
        "text": "\n".join(lines),
        "letters": list(options),
        "target": list(options).index(item["correct_key"]),
    }
