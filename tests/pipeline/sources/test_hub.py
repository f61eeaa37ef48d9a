import hashlib
import json
from urllib.parse import unquote, urlsplit

import polars as pl
import pytest

from pipeline.sources import hub
from schemas.errors import UserError
from tests.helpers import write_jsonl
from tests.reading import read_source
from tests.standins.loopback import Loopback, QuietHandler

BIOLOGY = "Biology (High School in kaz)"
CARD = f"""---
configs:
- config_name: {BIOLOGY}
  data_files:
  - {{split: test, path: {BIOLOGY}/test.csv}}
  - {{split: dev, path: {BIOLOGY}/dev.csv}}
- config_name: Law / Civics [9]
  data_files:
  - {{split: test, path: "law[9].csv"}}
---
"""
HEADER = "ID,Question,Option A,Option B,Option C,Option D,Option E,Answer Key\n"
FILES = {
    "README.md": CARD,
    f"{BIOLOGY}/test.csv": HEADER + "1,Бес?,a,b,c,d,e,E\n",
    f"{BIOLOGY}/dev.csv": HEADER + "2,Төрт?,a,b,c,d,,B\n",
    "law[9].csv": HEADER + "3,Заң?,a,b,c,d,,A\n",
    "unlisted.csv": "",
}


class StandIn(QuietHandler):
    """The two routes of the Hub that the client needs for one dataset, "org/exam"."""

    def do_GET(self):
        server, path = self.server, unquote(urlsplit(self.path).path)
        server.asked.append(path)
        commit = hashlib.sha1(repr(server.files).encode()).hexdigest()
        name = path.removeprefix(f"/datasets/org/exam/resolve/{commit}/")
        status, headers = 200, {"X-Repo-Commit": commit}
        if path == "/api/datasets/org/exam/revision/main":
            siblings = [{"rfilename": name, "size": len(text.encode())} for name, text in server.files.items()]
            body = json.dumps({"id": "org/exam", "sha": commit, "siblings": siblings}).encode()
        elif name in server.files and name not in server.broken:
            body = server.files[name].encode()
        else:
            code = (
                "RevisionNotFound"
                if "/exam/revision" in path
                else "RepoNotFound"
                if "/api/" in path
                else "EntryNotFound"
            )
            status, headers, body = 404, {"X-Error-Code": code}, b""
        self.reply(status, headers | {"ETag": hashlib.sha1(body).hexdigest()}, body)

    do_HEAD = do_GET


@pytest.fixture
def server(monkeypatch, tmp_path):
    with Loopback(StandIn) as server:
        server.files, server.asked, server.broken = dict(FILES), [], set()
        for name, value in {
            "HF_ENDPOINT": server.url,
            "HF_HOME": str(tmp_path / "hf"),
            "HF_HUB_DISABLE_TELEMETRY": "1",
        }.items():
            monkeypatch.setenv(name, value)
        # Another test may have imported the client, which reads these once.
        for name, value in {
            "HF_HUB_DISABLE_TELEMETRY": True,
            "HF_HUB_DISABLE_IMPLICIT_TOKEN": True,
        }.items():
            monkeypatch.setattr(f"huggingface_hub.constants.{name}", value)
        yield server


def test_configs_and_splits_come_from_the_card(tmp_path, server):
    rows = read_source(hub, tmp_path, repo="org/exam")

    assert rows.select("source_id", "answer", "split", "config", "subject", "level", "language").rows() == [
        ("1", 4, "test", BIOLOGY, "Biology", "High School", "kk"),
        ("2", 1, "dev", BIOLOGY, "Biology", "High School", "kk"),
        ("3", 0, "test", "Law / Civics [9]", "Law / Civics [9]", None, None),
    ]
    assert rows["options"].list.len().to_list() == [5, 4, 4]
    assert not any("unlisted" in path for path in server.asked)


def test_only_what_is_asked_for_is_fetched_and_only_once(tmp_path, server):
    first = read_source(hub, tmp_path, repo="org/exam", configs=[BIOLOGY], splits=["dev"])
    assert not any("test.csv" in path or "law" in path for path in server.asked)
    server.asked.clear()

    assert read_source(hub, tmp_path, repo="org/exam", configs=[BIOLOGY], splits=["dev"]).equals(first)
    assert (first.height, server.asked) == (1, [])


def test_a_refresh_is_whole_or_changes_nothing(tmp_path, server):
    read_source(hub, tmp_path, repo="org/exam")
    server.files["law[9].csv"] += "4,Жаңа?,a,b,c,d,,C\n"
    server.broken = {"law[9].csv"}
    with pytest.raises(UserError, match="Cannot download org/exam"):
        read_source(hub, tmp_path, repo="org/exam", refresh=True)
    assert read_source(hub, tmp_path, repo="org/exam").height == 3

    server.broken = set()
    assert read_source(hub, tmp_path, repo="org/exam", refresh=True).height == 4
    assert read_source(hub, tmp_path, repo="org/exam").height == 4


REFUSED = {
    "repo": ({"repo": "org/other"}, "no dataset org/other"),
    "revision": ({"repo": "org/exam", "revision": "v9"}, "no such revision"),
    "config": ({"repo": "org/exam", "configs": ["Biology (High School in kz)"]}, "did you mean"),
    "split": ({"repo": "org/exam", "splits": ["tests"]}, 'did you mean "test"'),
    "no_place": ({}, "either repo"),
    "path_as_repo": ({"repo": "../exam"}, "pattern"),
}


@pytest.mark.parametrize(("settings", "message"), REFUSED.values(), ids=REFUSED)
def test_a_wrong_setting_gets_a_sentence(tmp_path, server, settings, message):
    with pytest.raises(UserError, match=message):
        read_source(hub, tmp_path, **settings)


def test_a_release_of_ours_is_read_once_and_needs_no_mapping(tmp_path):
    row = {
        "id": "a:1",
        "question": "؟",
        "options": dict(zip("ABCDE", [*"wxyz", None], strict=True)),
        "correct_key": "D",
    }
    row |= {"domain": "STEM", "subdomain": "physics", "level": None, "source": [{"name": "a", "url": "https://a.pk/1"}]}
    (tmp_path / "data/physics").mkdir(parents=True)
    pl.DataFrame([row]).write_parquet(tmp_path / "data/physics/test.parquet")
    (tmp_path / "statistics.json").write_text("{}")
    configs = [
        {"config_name": name, "data_files": [{"split": "test", "path": f"data/{folder}/test.parquet"}]}
        for name, folder in (("all", "*"), ("physics", "physics"))
    ]
    (tmp_path / "README.md").write_text(f"---\n{json.dumps({'configs': configs})}\n---\n")
    rows = read_source(hub, tmp_path, path=".", profile="urdu")

    assert rows.select("source_id", "options", "answer", "subject", "url", "config", "split").rows() == [
        ("a:1", [*"wxyz"], 3, "physics", "https://a.pk/1", "physics", "test")
    ]


def test_without_a_card_names_give_configs_and_all_files_give_the_first_number(tmp_path):
    for name, key in {"world_history/dev-00000-of-00001": 2, "data/test/anatomy_test": 0, "anatomy/train": 1}.items():
        write_jsonl(tmp_path / f"{name}.jsonl", [{"question": name, "choices": [*"wxyz"], "answer": key}])

    assert read_source(hub, tmp_path, path=".").select("subject", "split", "answer").rows() == [
        ("anatomy", "test", 0),
        ("world history", "dev", 2),
    ]


def test_a_class_label_counts_from_zero(tmp_path):
    features = {"info": {"features": {"answer": {"names": [*"ABCD"], "_type": "ClassLabel"}}}}
    frame = pl.DataFrame({"question": ["?"], "choices": [[*"wxyz"]], "answer": [2]})
    frame.write_parquet(tmp_path / "dev.parquet", metadata={"huggingface": json.dumps(features)})

    assert read_source(hub, tmp_path, path="dev.parquet")["answer"].to_list() == [2]


def test_a_card_cannot_name_a_file_outside_its_dataset(tmp_path):
    write_jsonl(tmp_path / "private.jsonl", [{"question": "?", "options": [*"wxyz"]}])
    write_jsonl(tmp_path / "copy/a.jsonl", [])
    (tmp_path / "copy/README.md").write_text("---\nconfigs: [{config_name: a, data_files: ../private.jsonl}]\n---\n")

    with pytest.raises(UserError, match="in its configs"):
        read_source(hub, tmp_path, path="copy")
