"""Prefect as a user meets it: whole commands, a real server, and Retry in a real browser."""

import logging
import os
import re
import signal
import subprocess
import threading
import time
from contextlib import contextmanager

import httpx
import psutil
import pytest

from pipeline.plan import BUILD
from tests.helpers import COMMAND, find_free_port
from tests.papers import Papers, Reader
from tests.projects import VOTES, make_sums
from tests.standins.claude import Claude
from tests.standins.hub_uploads import REPO, TOKEN, StandInHub

pytestmark = pytest.mark.system

STAGES = [stage.name for stage in BUILD]
BALLOTS = {"s:0": ("B", "B"), "s:1": ("B", "B")}


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return str(tmp_path_factory.mktemp("prefect"))


def start(home, *arguments, **more):
    # A user's own Prefect settings must not send our runs elsewhere.
    env = os.environ | {"PREFECT_HOME": home, "PREFECT_API_URL": f"http://127.0.0.1:{find_free_port()}/api"} | more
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
def open_ui(home, **more):
    ui = start(home, "ui", "--port", find_free_port(), **more)
    try:
        yield next(found[0] for line in ui.stdout if (found := re.search(r"http://[\d.:]+", line)))
    finally:
        os.killpg(ui.pid, signal.SIGINT)
        finish(ui)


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
    assert not list_strays(home)


class SlowModel(Reader):
    """Holds each call until `go` is set."""

    def __init__(self):
        super().__init__()
        self.go = threading.Event()

    def __call__(self, request):
        reply = super().__call__(request)
        self.go.wait(120)
        return reply


@pytest.fixture
def scans(tmp_path):
    """A project of twelve scans, the model that reads them, and the environment that reaches it."""
    papers, model = Papers(tmp_path / "scans").configure(concurrency=2), SlowModel()
    papers.add("a.pdf", *range(1, 13))
    with Claude(model) as claude:
        yield papers, model, claude.env
        model.go.set()


def wait_until(test):
    for _ in range(900):
        if test():
            return
        time.sleep(0.1)
    raise AssertionError("It did not happen in time.")


def read_state(url, run):
    return max(ask(url, "flow_runs", run), key=lambda one: one["created"])["state_name"]


def test_a_build_outlives_the_ui_and_each_way_of_ending_it_can_be_retried(home, scans):
    papers, model, env = scans

    def start_paying():
        calls = len(model.calls)
        model.go.clear()
        build = start(home, "build", papers.folder, **env)
        wait_until(lambda: len(model.calls) > calls)
        return build

    with open_ui(home) as url:
        closed = start_paying()
        os.killpg(closed.pid, signal.SIGHUP)
        time.sleep(1)
        model.go.set()
        finish(closed)
        assert (closed.returncode, read_state(url, "scans")) == (130, "Cancelled")

        stored = set(model.calls)
        killed = start_paying()
        os.killpg(killed.pid, signal.SIGKILL)
        finish(killed)
        wait_until(lambda: read_state(url, "scans") == "Crashed")
        last = start_paying()
    model.go.set()

    assert "release " in finish(last)
    assert last.returncode == 0
    assert all(model.calls.count(call) == 1 for call in stored)
    assert not list_strays(home)


@pytest.mark.browser
def test_cancel_stops_paying_and_publishing_and_no_stop_loses_a_call(tmp_path, scans, browser):
    papers, model, env = scans
    home = str(tmp_path / "prefect")

    def choose(action):
        page.reload()
        page.get_by_role("button", name="Open menu").first.click()
        page.get_by_role("menuitem", name=action).click()
        page.get_by_role("button", name=re.compile("Cancel Flow Run|Retry")).click()

    def let_calls_end():
        time.sleep(2)
        model.go.set()

    with StandInHub() as hub, browser.new_page(viewport={"width": 1280, "height": 800}) as page:
        env |= {"HF_ENDPOINT": hub.url, "HF_TOKEN": TOKEN}
        page.set_default_timeout(60_000)
        with open_ui(home, **env) as url:
            build = start(home, "build", papers.folder, "--repo", REPO, "--version", "1.0.0", **env)
            wait_until(lambda: model.calls)
            page.goto(f"{url}/runs")
            page.get_by_role("link", name="scans").click()
            page.wait_for_url("**/flow-run/**")
            choose("Cancel")
            wait_until(lambda: read_state(url, "scans") == "Cancelling")
            let_calls_end()
            assert "Stopped" in finish(build)
            assert read_state(url, "scans") == "Cancelled"
            paid = len(model.calls)
            assert paid <= 2

            model.go.clear()
            choose("Retry")
            wait_until(lambda: len(model.calls) > paid)
            threading.Thread(target=let_calls_end).start()
        assert len(model.calls) <= 4
        assert not hub.requests
    assert not list_strays(home)

    assert start(home, "build", papers.folder, "--direct", **env).wait() == 0
    assert len(model.calls) == len(set(model.calls))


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

        log = sorted(ask(url, "logs", "trial"), key=lambda entry: entry["timestamp"])
        assert re.fullmatch(r".*votes\.jsonl, line 1.* choose Retry .*", log[-1]["message"])
        assert {entry["level"] for entry in log[:-1]} == {logging.INFO}
        assert len(log) <= len(STAGES) and "Traceback" not in str(log)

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
