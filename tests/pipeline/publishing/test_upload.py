import hashlib
import json
import shutil

import pytest
from filelock import FileLock
from huggingface_hub import constants

from pipeline.publishing import hub as client
from pipeline.publishing import upload
from tests.helpers import find_free_port
from tests.papers import make_pdf
from tests.projects import Trial, make_sums
from tests.releases import load_configs
from tests.standins.hub_uploads import HANG_UP, REPO, TOKEN, Fault, StandInHub

PHYSICS = make_sums(4, start=50, subject="Physics")


@pytest.fixture
def hub(monkeypatch, tmp_path):
    with StandInHub() as hub:
        monkeypatch.setenv("HF_ENDPOINT", hub.url)
        monkeypatch.setenv("HF_TOKEN", TOKEN)
        monkeypatch.setattr(constants, "HF_TOKEN_PATH", str(tmp_path / "no-token"))
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_XET", True)
        monkeypatch.setattr(client, "FIRST_WAIT", 0)
        yield hub


@pytest.fixture(scope="module")
def first(tmp_path_factory):
    trial = Trial(tmp_path_factory.mktemp("first")).write(a=make_sums(6) + PHYSICS)
    trial.build()
    return trial


@pytest.fixture(scope="module")
def second(tmp_path_factory, first):
    """Physics is gone, and mathematics has one item more."""
    trial = Trial(tmp_path_factory.mktemp("second"))
    shutil.copytree(first.folder / "state", trial.folder / "state")
    trial.write(a=make_sums(7)).build()
    return trial


@pytest.fixture
def publish(imtihan, hub):
    def run(trial, version, *more, fails=False):
        ran = imtihan("publish", trial.folder, "--repo", REPO, "--version", version, *more, fails=fails)
        assert TOKEN not in ran.out + ran.err
        return ran.err.splitlines()[-1] if fails else ran.out

    return run


def read_release(trial):
    folder = trial.project.release
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def holds(hub, revision, trial, **others):
    return hub.read(revision) == read_release(trial) | {".gitattributes": hub.read()[".gitattributes"]} | others


def list_writes(hub):
    return [request for request in hub.requests if not request.startswith(("GET", "HEAD", "POST /api/validate"))]


def test_a_first_version_is_private_and_loads(publish, hub, first, tmp_path):
    assert "Published 1.0.0 to lab/exams (private, new)" in publish(first, "1.0.0")

    assert hub.private
    assert len(hub.commits) == 2
    for name, body in hub.read("1.0.0").items():
        (tmp_path / "got" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "got" / name).write_bytes(body)
    listed = json.loads(hub.read("1.0.0")["manifest.json"])["files"]
    assert listed == {name: hashlib.sha256(hub.read("1.0.0")[name]).hexdigest() for name in listed}
    loaded = load_configs(tmp_path / "got", tmp_path / "cache")
    assert {row["id"] for rows in loaded["all"].values() for row in rows} == first.items.keys()


def test_only_a_new_repository_is_made_public(publish, hub, first):
    publish(first, "1.0.0", "--public")
    assert hub.private is False

    hub.private = True
    assert "applies to a new repository only" in publish(first, "1.0.1", "--public")


def test_an_update_is_one_commit_that_removes_only_our_files(publish, hub, first, second):
    publish(first, "1.0.0")
    theirs = {"LICENSE": b"text", "data/physics/notes.txt": b"mine", "data/extra/test.parquet": b"mine too"}
    hub.commit(theirs)
    before = len(hub.commits)

    publish(second, "1.1.0")

    assert len(hub.commits) == before + 1
    assert holds(hub, "1.1.0", second, **theirs)
    assert holds(hub, "1.0.0", first)
    assert hub.commits[hub.head].header["description"] == "7 items. Since 1.0.0: 1 added, 4 removed."


def test_a_repeat_changes_nothing_even_after_a_later_version(publish, hub, first, second):
    publish(first, "1.0.0")
    publish(second, "1.1.0")
    hub.requests.clear()

    assert "nothing was changed" in publish(second, "1.1.0")
    assert "nothing was changed" in publish(first, "1.0.0")
    assert not list_writes(hub)


def test_a_repeat_finishes_a_missing_tag(publish, hub, first):
    hub.faults = [Fault("/tag/", 500)]
    assert "500" in publish(first, "1.0.0", fails=True)
    hub.faults, head = [], hub.head

    assert "Tagged" in publish(first, "1.0.0")
    assert hub.tags == {"1.0.0": head} == {"1.0.0": hub.head}


@pytest.mark.parametrize(("version", "message"), [("1.10.0", "other content"), ("1.9.0", "a version above it")])
def test_a_taken_or_earlier_version_is_refused(publish, hub, first, second, version, message):
    publish(first, "1.10.0")
    hub.requests.clear()

    assert message in publish(second, version, fails=True)
    assert not list_writes(hub)


FAILURES = {
    "an_upload_is_refused": (Fault("PUT /blobs", 403), "no right"),
    "the_commit_fails": (Fault("/commit/", 500), "answered 500"),
    "the_connection_drops": (Fault("/commit/", HANG_UP), "connection was lost"),
    "the_token_is_revoked": (Fault("/commit/", 401), "refused the token"),
    "the_rate_limit_lasts": (Fault("/commit/", 429), "rate limit"),
    "the_wait_is_long": (Fault("/refs", 429, headers=(("Retry-After", "900"),)), "in 900 seconds"),
    "the_hubs_own_header": (Fault("/refs", 429, headers=(("RateLimit", '"api";r=0;t=240'),)), "in 241 seconds"),
}


@pytest.mark.parametrize(("fault", "message"), FAILURES.values(), ids=FAILURES.keys())
def test_a_failure_halfway_leaves_the_old_version_whole(publish, hub, first, second, fault, message):
    publish(first, "1.0.0")
    hub.faults = [fault]

    assert message in publish(second, "1.1.0", fails=True)
    assert holds(hub, "main", first)
    assert list(hub.tags) == ["1.0.0"]

    hub.faults = []
    publish(second, "1.1.0")
    assert holds(hub, "1.1.0", second)


PASSING = {
    "rate_limit": Fault("/commit/", 429, times=2),
    "lost_reply_to_the_commit": Fault("/commit/", HANG_UP, times=1, after=True),
    "lost_reply_to_the_tag": Fault("/tag/", HANG_UP, times=1, after=True),
}


@pytest.mark.parametrize("fault", PASSING.values(), ids=PASSING.keys())
def test_a_passing_fault_is_outlasted_without_a_second_commit(publish, hub, first, fault):
    hub.faults = [fault]

    publish(first, "1.0.0")

    assert (fault.times, len(hub.commits)) == (0, 2)
    assert holds(hub, "1.0.0", first)


def test_a_commit_that_another_overtook_is_refused(publish, hub, first, second, monkeypatch):
    publish(first, "1.0.0")
    compare = upload.compare_releases
    monkeypatch.setattr(upload, "compare_releases", lambda *both: hub.commit({"new": b"!"}) and compare(*both))

    assert "Someone else changed" in publish(second, "1.1.0", fails=True)
    assert holds(hub, "main", first, new=b"!")


SETTINGS = {
    "no_token": ("HF_TOKEN", "", "needs a Hugging Face token"),
    "wrong_token": ("HF_TOKEN", "hf_wrong", "refused the token"),
    "nobody_listens": ("HF_ENDPOINT", "http://127.0.0.1:{port}", "could not be reached"),
}


@pytest.mark.parametrize(("name", "value", "message"), SETTINGS.values(), ids=SETTINGS.keys())
def test_no_way_in_is_one_sentence(publish, hub, first, monkeypatch, name, value, message):
    monkeypatch.setenv(name, value.format(port=find_free_port()))

    assert message in publish(first, "1.0.0", fails=True)
    assert not hub.commits


def test_a_dry_run_shows_the_diff_and_writes_nothing(publish, hub, first, second, monkeypatch):
    with monkeypatch.context() as anonymous:
        anonymous.delenv("HF_TOKEN")
        assert "First version: 10 added" in publish(first, "1.0.0", "--dry-run")
    assert not list_writes(hub)
    publish(first, "1.0.0")
    hub.requests.clear()

    shown = publish(second, "1.1.0", "--dry-run")

    assert "1 added, 4 removed" in shown
    assert PHYSICS[0]["question"] in shown
    assert not list_writes(hub)


THEIRS = {
    "a_card_with_text": ("README.md", b"---\nlicense: mit\n---\nOur own words.\n", True),
    "a_card_from_the_website": ("README.md", b"---\nlicense: mit\n---\n", False),
    "another_manifest": ("manifest.json", b'{"files": {"LICENSE": "1"}}', True),
    "data_of_the_same_name": ("data/physics/test.parquet", b"theirs", True),
}


@pytest.mark.parametrize(("name", "body", "stays"), THEIRS.values(), ids=THEIRS.keys())
def test_a_file_that_is_not_ours_is_never_replaced(publish, hub, first, name, body, stays):
    hub.commit({name: body})

    said = publish(first, "1.0.0", fails=stays)

    assert (hub.read()[name] == body) == stays == ("did not publish" in said)


def test_an_edit_to_our_card_on_the_hub_is_mentioned(publish, hub, first, second):
    publish(first, "1.0.0")
    hub.commit({"README.md": b"Edited."})

    assert "was edited on the Hub" in publish(second, "1.1.0")


def test_a_version_that_lost_a_file_on_the_way_gets_no_tag(publish, hub, first):
    hub.ignored = ("statistics.json",)

    assert ".gitignore" in publish(first, "1.0.0", fails=True)
    assert not hub.tags


def test_stale_altered_empty_and_mislabelled_releases_are_refused(publish, hub, tmp_path):
    trial = Trial(tmp_path).write(a=make_sums(2, keyed=False))
    assert "has not been built" in publish(trial, "1.0.0", fails=True)
    trial.build()
    assert "is empty" in publish(trial, "1.0.0", fails=True)
    trial.write(a=make_sums(2))
    assert "out of date from collect" in publish(trial, "1.0.0", fails=True)
    settings = tmp_path / "project.toml"
    settings.write_text(settings.read_text().replace("cc0-1.0", "ours"))
    trial.build()
    with FileLock(tmp_path / "state/build.lock"):
        assert "Another build" in publish(trial, "1.0.0", fails=True)
    assert not hub.requests
    assert '("license" is not allowed); check `license`' in publish(trial, "1.0.0", fails=True)
    (trial.project.release / "data/mathematics/test.parquet").write_bytes(b"other")
    assert "out of date from release" in publish(trial, "1.0.0", fails=True)
    assert not hub.tags


@pytest.mark.parametrize(
    ("repo", "version"),
    [("exams", "1.0.0"), ("a/b/c", "1.0.0"), ("a/b..c", "1.0.0"), (REPO, "v1.0.0"), (REPO, "1.0"), (REPO, "1.0.01")],
)
def test_a_mistyped_target_is_refused_before_anything_else(imtihan, tmp_path, repo, version):
    assert " is not a " in imtihan("publish", tmp_path, "--repo", repo, "--version", version, fails=True).err


def test_a_build_publishes_when_asked_and_asks_the_hub_every_time(imtihan, hub, first):
    command = ("build", first.folder, "--direct", "--repo", REPO, "--version", "1.0.0")

    assert "Published 1.0.0" in imtihan(*command).out
    hub.tags.clear()
    assert "Tagged" in imtihan(*command).out
    assert holds(hub, "1.0.0", first)


def test_diff_reads_versions_on_the_hub(publish, imtihan, hub, first, second):
    publish(first, "1.0.0")
    publish(second, "1.1.0")
    local = imtihan("diff", first.folder, second.project.release, "--json").out

    assert [entry["id"] for entry in json.loads(local)["added"]] == ["a:6"]
    assert imtihan("diff", f"{REPO}@1.0.0", f"{REPO}@1.1.0", "--json").out == local
    hub.requests.clear()
    assert imtihan("diff", f"{REPO}@main", second.folder).out == "No item changed.\n"
    assert not [request for request in hub.requests if "parquet" in request]
    assert "no such repository or version" in imtihan("diff", f"{REPO}@2.0.0", first.folder, fails=True).err


@pytest.mark.parametrize("more", ["--dry-run", "--public"])
def test_a_card_that_the_hub_refuses_leaves_no_repository(publish, hub, tmp_path, more):
    trial = Trial(tmp_path).write(a=make_sums(2))
    settings = tmp_path / "project.toml"
    settings.write_text(settings.read_text().replace("cc0-1.0", "ours"))
    trial.build()

    assert "check `license`" in publish(trial, "1.0.0", more, fails=True)
    assert not hub.commits


def test_a_licence_that_a_source_rules_out_is_refused(publish, hub, tmp_path):
    trial = Trial(tmp_path).write('license = "CC BY-NC 4.0"', a=make_sums(2))
    trial.build()
    assert "no commercial use" in publish(trial, "1.0.0", fails=True)
    assert not hub.requests

    settings = tmp_path / "project.toml"
    settings.write_text(settings.read_text().replace("cc0-1.0", "other"))
    trial.build()
    publish(trial, "1.0.0")
    assert b"license: other\nlicense_name: terms-of-the-sources\n" in hub.read("1.0.0")["README.md"]


def test_pages_that_wait_for_a_model_stop_publishing_unless_partial_is_asked_for(publish, imtihan, hub, tmp_path):
    make_pdf(tmp_path / "scan.pdf", 1, 2)
    trial = Trial(tmp_path).write('[[sources]]\nname = "b"\nadapter = "pdf"\npath = "scan.pdf"', a=make_sums(2))
    command = ("build", tmp_path, "--direct", "--repo", REPO, "--version", "1.0.0")

    assert "2 unread pages" in imtihan(*command, fails=True).err
    assert "--partial" in publish(trial, "1.0.0", fails=True)
    assert not hub.requests
    assert "Published 1.0.0" in imtihan(*command, "--partial").out


@pytest.mark.parametrize("profile", ["urdu", "kazakh", "vi"])
def test_the_starters_examples_are_never_published(imtihan, publish, hub, tmp_path, profile):
    imtihan("init", tmp_path, "--profile", profile)
    Trial(tmp_path).build()

    assert "example questions from `imtihan init`" in publish(Trial(tmp_path), "1.0.0", "--partial", fails=True)
    assert not hub.requests


@pytest.mark.parametrize(("more", "second_id"), [(["--dry-run"], "a:1"), ([], "a:1~2")])
def test_an_id_becomes_binding_when_it_is_published(publish, tmp_path, more, second_id):
    trial = Trial(tmp_path).write(a=make_sums(2))
    trial.build()
    publish(trial, "1.0.0", *more)

    trial.write(a=[*make_sums(1), make_sums(1, 40)[0] | {"id": 1}]).build()

    assert sorted(trial.items) == ["a:0", second_id]
