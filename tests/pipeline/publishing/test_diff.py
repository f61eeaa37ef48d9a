import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from pipeline.publishing.diff import compare_releases, format_diff, open_folder
from pipeline.release.manifest import write_manifest
from schemas.errors import UserError
from schemas.release_table import RELEASE

ITEM = {"id": "a:1", "question": "کون سا؟", "options": ["اسلام آباد", "1947", "-2", "لاہور"], "correct_key": "A"}
LABELS = {"domain": "Other", "subdomain": "general knowledge", "language": "ur"}


def write(folder, *items):
    rows = [LABELS | item | {"options": dict(zip("ABCDE", item["options"], strict=False))} for item in items]
    (folder / "data/x").mkdir(parents=True)
    pq.write_table(pa.Table.from_pylist(rows, RELEASE), folder / "data/x/test.parquet")
    write_manifest(folder, len(rows))
    return open_folder(folder)


def options(*texts, key="A"):
    return {"options": [*texts, *ITEM["options"][len(texts) :]], "correct_key": key}


CASES = {
    "same": ({}, {}, set()),
    "provenance_is_no_change": ({}, {"source": [{"name": "b"}]}, set()),
    "another_id": ({}, {"id": "a:2"}, {"added", "removed"}),
    "stem": ({}, {"question": "کون سا شہر؟"}, {"reworded"}),
    "wrong_option": ({}, options("اسلام آباد", "1948"), {"reworded"}),
    "fifth_option": ({}, options(*ITEM["options"], "کراچی"), {"reworded"}),
    "right_option_respelt": ({}, options("اسلامآباد"), {"reworded"}),
    "key_moves": ({}, {"correct_key": "D"}, {"rekeyed"}),
    "right_number_changes": ({"correct_key": "B"}, options("اسلام آباد", "1948", key="B"), {"rekeyed", "reworded"}),
    "right_sign_changes": ({"correct_key": "C"}, options("اسلام آباد", "1947", "2", key="C"), {"rekeyed", "reworded"}),
    "key_follows_its_text": ({}, options("1947", "اسلام آباد", key="B"), {"reordered"}),
    "key_stays_as_texts_swap": ({}, options("1947", "اسلام آباد"), {"rekeyed", "reordered"}),
    "level": ({}, {"level": "SSC-I"}, {"relabelled"}),
    "language_without_a_profile": ({"language": "fa"}, options("تهران") | {"language": "fa"}, {"rekeyed", "reworded"}),
}


@pytest.mark.parametrize(("old", "new", "kinds"), CASES.values(), ids=CASES.keys())
def test_each_change_is_named(tmp_path, old, new, kinds):
    diff = compare_releases(write(tmp_path / "old", ITEM | old), write(tmp_path / "new", ITEM | new))

    assert {kind for kind, entries in diff.items() if entries} == kinds


def test_the_listing_is_bounded_and_holds_no_control_character(tmp_path):
    items = [ITEM | {"id": f"a:{number}", "question": "\x1b[2J\n" + "x" * 500} for number in range(5)]

    lines = format_diff(compare_releases(None, write(tmp_path, *items)), 2).split("\n")

    assert (lines[0], lines[-1]) == ("5 added.", "  and 3 more")
    assert all(line.isprintable() and len(line) < 120 for line in lines)


def test_a_file_that_differs_from_its_manifest_is_refused(tmp_path):
    release = write(tmp_path, ITEM)
    (tmp_path / "data/x/test.parquet").write_bytes(b"cut off")

    with pytest.raises(UserError, match="does not match the manifest"):
        compare_releases(None, release)


@pytest.mark.parametrize("path", ["../outside", "data/../../outside", "/outside", ".gitattributes"])
def test_a_manifest_cannot_name_a_file_outside_the_release(tmp_path, path):
    (tmp_path / "manifest.json").write_text(json.dumps({"generator": "imtihan", "items": 1, "files": {path: "0"}}))

    with pytest.raises(UserError, match="neither a release"):
        open_folder(tmp_path)


def test_a_missing_folder_is_not_taken_for_a_repository(imtihan, tmp_path):
    assert "There is no folder" in imtihan("diff", "old/release", tmp_path, fails=True).err
