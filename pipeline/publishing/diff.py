"""What changed between two releases, item by item.

Options are compared by their text, never by their letters. A key counts as changed whenever the right answer says
something else than before, even under the same letter.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path, PurePosixPath
from typing import Any

import polars as pl

from normalization.profiles import load_profile
from pipeline.duplicates import means_same
from pipeline.html.display import shorten
from pipeline.release.manifest import MANIFEST, read_manifest
from pipeline.util.files import digest_path
from schemas.errors import UserError
from schemas.labels import Taxonomy
from schemas.profile import Profile
from schemas.release import Manifest
from schemas.tables import LETTERS, lay_out

Row = dict[str, Any]
# Kind -> its entries, each with an `id`, and `before` and `after` where there is one.
Diff = dict[str, list[Row]]

KINDS = ("added", "removed", "reworded", "rekeyed", "relabelled", "reordered")
LABELS = ("domain", "subdomain", "level", "language", "split")
COMPARED = lay_out(
    dict.fromkeys(("id", "question", "correct_key", *LABELS), pl.String)
    | {"options": pl.Struct(dict.fromkeys(LETTERS, pl.String))}
)
LONGEST_QUOTE = 100


@dataclass(frozen=True)
class Release:
    """A release in a folder or on the Hub."""

    name: str
    manifest: Manifest
    # A path in the manifest -> that file, fetched if need be.
    locate: Callable[[str], Path]

    def open(self, name: str) -> Path:
        """The path of one of its files, once its checksum has been checked."""
        path = self.locate(name)
        if digest_path(path) != self.manifest.files[name]:
            raise UserError(
                f"{name} in {self.name} does not match the manifest; the release was changed after its build."
            )
        return path


def open_folder(folder: Path) -> Release:
    """A release's own folder, or a project that has been built."""
    for place in (folder, folder / "build" / "release"):
        if manifest := read_manifest(place / MANIFEST):
            return Release(str(folder), manifest, place.joinpath)
    raise UserError(f"{folder} is neither a release nor a project that has been built.")


def compare_releases(old: Release | None, new: Release) -> Diff:
    """The items that differ, by kind of change. With no `old`, every item is added."""
    before, after = read_items(old, new), read_items(new, old)
    diff: Diff = {kind: [] for kind in KINDS}
    diff["added"] = after.join(before, on="id", how="anti").select("id", after="question").sort("id").to_dicts()
    diff["removed"] = before.join(after, on="id", how="anti").select("id", before="question").sort("id").to_dicts()
    both = before.select("id", old=pl.struct(pl.all())).join(after.select("id", new=pl.struct(pl.all())), on="id")
    for id_, was, now in both.filter(pl.col("old") != pl.col("new")).sort("id").iter_rows():
        for kind, old_text, new_text in _compare_items(was, now):
            diff[kind].append({"id": id_, "before": old_text, "after": new_text})
    return diff


def read_items(release: Release | None, other: Release | None) -> pl.DataFrame:
    """The release's items, less those in files that `other` has too. Such a file is not even fetched."""
    same = other.manifest.files if other else {}
    frames = [
        pl.scan_parquet(release.open(name), glob=False)
        .with_columns(split=pl.lit(PurePosixPath(name).stem))
        .select(COMPARED.names())
        for name, digest in (release.manifest.files.items() if release else ())
        if release and name.startswith("data/") and same.get(name) != digest
    ]
    return pl.concat([COMPARED.to_frame().lazy(), *frames]).collect()


def _compare_items(was: Row, now: Row) -> Iterator[tuple[str, str, str]]:
    old, new = ([text for text in item["options"].values() if text is not None] for item in (was, now))
    old_answer, new_answer = (item["options"][item["correct_key"]] for item in (was, now))
    rekeyed = old_answer != new_answer and (
        old_answer in new or new_answer in old or not means_same(old_answer, new_answer, _find_profile(now["language"]))
    )
    if rekeyed:
        yield "rekeyed", old_answer, new_answer

    lost, gained = [text for text in old if text not in new], [text for text in new if text not in old]
    if was["question"] != now["question"]:
        lost, gained = [was["question"], *lost], [now["question"], *gained]
    if lost or gained:
        yield "reworded", " | ".join(lost), " | ".join(gained)

    if changed := [label for label in LABELS if was[label] != now[label]]:
        old_labels, new_labels = (", ".join(item[label] or f"no {label}" for label in changed) for item in (was, now))
        yield "relabelled", old_labels, new_labels
    if any(text in new and new.index(text) != place for place, text in enumerate(old)):
        yield "reordered", " | ".join(old), " | ".join(new)


@cache
def _find_profile(language: str) -> Profile:
    """The shipped profile for a language, or else an empty one. A release does not include its own profile.

    With an empty profile, more answers that were only respelt are reported as changed.
    """
    try:
        return load_profile(language)
    except UserError:
        return Profile(name=language, languages={language: language}, labels=Taxonomy())


def summarize_diff(diff: Diff) -> str:
    """The number of changes of each kind, such as "1 added, 4 removed"."""
    counts = [f"{len(entries):,} {kind}" for kind, entries in diff.items() if entries]
    return ", ".join(counts) or "no item changed"


def format_diff(diff: Diff, most: int) -> str:
    """The summary, then up to `most` entries of each kind."""
    lines = [summarize_diff(diff).capitalize() + "."]
    for kind, entries in diff.items():
        if entries:
            lines += ["", f"{kind.capitalize()} ({len(entries):,}):"]
        for entry in entries[:most]:
            # A line for each text: on one line, right-to-left text would change places around an arrow.
            lines.append(f"  {_quote(entry['id'])}")
            lines += [
                f"    {sign} {_quote(entry[side])}"
                for sign, side in zip("-+", ("before", "after"), strict=True)
                if side in entry
            ]
        if len(entries) > most:
            lines.append(f"  and {len(entries) - most:,} more")
    return "\n".join(lines)


def _quote(text: str) -> str:
    return "".join(character if character.isprintable() else " " for character in shorten(text, LONGEST_QUOTE))
