"""Prefect as a user meets it: whole commands, a real server, and Retry in a real browser."""

import os
import re
import signal
import subprocess
from contextlib import contextmanager

import httpx
import psutil
import pytest

from pipeline.plan import BUILD
from tests.helpers import COMMAND, find_free_port
from tests.projects import VOTES, make_sums

pytestmark = pytest.mark.system

STAGES = [stage.name for stage in BUILD]
BALLOTS = {"s:0": ("B", "B"), "s:1": ("B", "B")}


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return str(tmp_path_factory.mktemp("prefect"))


def start(home, *arguments):
    # A user's own Prefect settings must not send our runs elsewhere.
    env = os.environ | {"PREFECT_HOME": home, "PREFECT_API_URL": f"http://127.0.0.1:{find_free_port()}/api"}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    return subprocess.Popen([COMMAND, *map(str, arguments)], env=env, start_new_session=True, **pipes)


def finish(process):
    output = process.communicate(timeout=180)[0]
    assert "Traceback" not in output
    return output


def list_strays(home):
    processes = psutil.process_iter(["environ", "cmdline", "status"])
    ours = [p for p in processes if (p.info["environ"] or {}).get("PREFECT_HOME", "").startswith(home)]
    return psutil.wait_procs(ours, timeout=5)[1]


@contextmanager
def open_ui(home):
    ui = start(home, "ui", "--port", find_free_port())
    try:
        yield next(found[0] for line in ui.stdout if (found := re.search(r"http://[\d.:]+", line)))
    finally:
        os.killpg(ui.pid, signal.SIGINT)
        finish(ui)
    assert not list_strays(home)


def ask(url, kind, run):
    with httpx.Client(base_url=f"{url}/api", trust_env=False) as client:
        token = client.get("/csrf-token", params={"client": "test"}).json()["token"]
        headers = {"Prefect-Csrf-Token": token, "Prefect-Csrf-Client": "test"}
        body = {"flow_runs": {"name": {"any_": [run]}}}
        return client.post(f"/{kind}/filter", json=body, headers=headers).raise_for_status().json()


def list_tasks(url, run):
    return [
        (t["name"], t["state_name"]) for t in sorted(ask(url, "task_runs", run), key=lambda t: t["expected_start_time"])
    ]


def test_a_build_is_recorded_whole_and_leaves_nothing_running(home, trial):
    build = start(home, "build", trial.write(s=make_sums(6)).folder)

    assert "Released 6 items" in finish(build)
    assert build.returncode == 0
    assert not list_strays(home)
    with open_ui(home) as url:
        assert list_tasks(url, "trial") == [(stage, "Completed") for stage in STAGES]
        assert {artifact["key"] for artifact in ask(url, "artifacts", "trial")} == {"stage-counts", "summary"}
        assert httpx.post(f"{url}/api/flows/", json={"name": "from a web page"}, trust_env=False).status_code == 403

        assert f"Recording this run at {url}" in finish(start(home, "build", trial.folder))
        assert list_tasks(url, "trial")[len(STAGES) :] == [(stage, "Cached") for stage in STAGES]


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL], ids=["ctrl_c", "killed"])
def test_an_interrupted_build_leaves_nothing_running(home, trial, stop):
    build = start(home, "build", trial.write(s=make_sums(3000)).folder)
    next(line for line in build.stdout if line.startswith("collect"))
    os.killpg(build.pid, stop)

    finish(build)
    assert build.returncode != 0
    assert not list_strays(home)


@pytest.mark.browser
def test_retry_in_the_ui_works_only_from_the_failed_stage(tmp_path, trial, browser):
    from playwright.sync_api import expect

    home = str(tmp_path / "prefect")
    trial.write(VOTES, s=make_sums(2, keyed=False)).vote(BALLOTS)
    (trial.folder / "votes.jsonl").write_text("{broken")
    build = start(home, "build", trial.folder)
    assert "votes.jsonl, line 1" in finish(build).splitlines()[-1]
    assert build.returncode == 1
    outside = []

    with open_ui(home) as url, browser.new_page(viewport={"width": 1280, "height": 800}) as page:
        page.set_default_timeout(30_000)
        page.route(
            lambda address: not address.startswith(url),
            lambda route: (outside.append(route.request.url), route.abort()),
        )
        page.goto(f"{url}/runs")
        page.get_by_role("link", name="trial").click()
        expect(page.get_by_text("votes.jsonl, line 1").first).to_be_visible(timeout=60_000)

        trial.vote(BALLOTS)
        page.get_by_role("button", name="Open menu").first.click()
        page.get_by_role("menuitem", name="Retry").click()
        page.screenshot(path=tmp_path / "retry.png")
        page.get_by_role("button", name="Retry").click()
        for _ in range(120):
            if list_tasks(url, "trial")[-1] == ("release", "Completed"):
                break
            page.wait_for_timeout(500)
        page.reload()
        expect(page.get_by_text("Completed", exact=True).first).to_be_visible(timeout=60_000)

        failed = STAGES.index("consensus")
        assert [state for _, state in list_tasks(url, "trial")] == (
            ["Completed"] * failed + ["Failed"] + ["Cached"] * failed + ["Completed"] * (len(STAGES) - failed)
        )
    assert len(trial.items) == 2
    assert not outside
