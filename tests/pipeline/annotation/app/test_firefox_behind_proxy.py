"""The main flows in Firefox, under a path of a real reverse proxy. It runs where both programs are installed."""

import shutil
import subprocess
from contextlib import contextmanager

import pytest

from tests.helpers import find_free_port
from tests.pipeline.annotation.app.firefox import BACKSPACE, CONTROL, ENTER, start_firefox
from tests.pipeline.annotation.app.pages import WORDS, ask
from tests.pipeline.annotation.team import make_sum, query, rebuild, run_server, write_project

FIREFOX, NGINX = shutil.which("firefox-esr") or shutil.which("firefox"), shutil.which("nginx")
pytestmark = [pytest.mark.browser, pytest.mark.skipif(not (FIREFOX and NGINX), reason="needs Firefox and nginx")]

NGINX_CONF = """
daemon off; master_process off; pid nginx.pid; events {}
http {
    access_log off;
    client_body_temp_path body; proxy_temp_path proxy; fastcgi_temp_path a; uwsgi_temp_path b; scgi_temp_path c;
    server { listen 127.0.0.1:%d; location /annotate/ { proxy_pass http://127.0.0.1:%d/; } }
}
"""


@contextmanager
def run_proxy(folder, outer, inner):
    folder.mkdir()
    (folder / "nginx.conf").write_text(NGINX_CONF % (outer, inner))
    with subprocess.Popen([NGINX, "-p", folder, "-c", "nginx.conf", "-e", "errors.txt"]) as process:
        try:
            yield
        finally:
            process.terminate()


def test_voting_and_ruling_work_in_firefox_behind_nginx(tmp_path):
    maths = ask("1", r"اگر $x = \frac{1}{2}$ ہو تو کون سا عدد درست ہے؟", "4√5|6 - 4i|-10|7", subject="mathematics")
    folder = write_project(tmp_path / "project", {"exam": [maths, make_sum(2)]})
    rebuild(folder)
    outer, inner = find_free_port(), find_free_port()
    url = f"http://127.0.0.1:{outer}/annotate"

    with (
        run_proxy(tmp_path / "nginx", outer, inner),
        run_server(folder, inner, "--url", url) as (_, links),
        start_firefox(FIREFOX, tmp_path / "firefox") as firefox,
    ):
        assert all(link.startswith(url) for link in links.values())
        firefox.open(links["ali"].rstrip("/"))
        firefox.wait_for("#stem mfrac")
        firefox.type("t")
        firefox.wait_for(".preview mfrac")
        firefox.evaluate(
            "{ const field = document.querySelector('[name=B]'); field.focus(); field.selectionStart = 99 }"
        )
        firefox.type(BACKSPACE + "j")
        firefox.type(ENTER, holding=CONTROL)
        firefox.click(".option", "6 - 4j")
        firefox.wait_for("#dots [aria-current=true]", "2")
        firefox.type("f1a bad case" + ENTER)
        firefox.wait_for("#headline", WORDS.all_finished)
        firefox.wait_for("#status", WORDS.saved)

        firefox.open(links["coordinator"])
        firefox.click(".tabs a", "Queue")
        firefox.click("[name=q]")
        firefox.type("exam:2" + ENTER)
        firefox.wait_for(".search a", "Clear")
        firefox.click(".rows a")
        firefox.wait_for(".vote", "a bad case")
        firefox.type("r")
        firefox.click("#undo")
        firefox.wait_for("#said", "undone")
        firefox.type("a" + ENTER)
        firefox.wait_for("#said", "The key of exam:2 is A.")

    assert query(folder, "SELECT edits FROM votes ORDER BY copy")[0]["edits"] == '{"options":{"B":"6 - 4j"}}'
    assert rebuild(folder) == {"exam:2": ("102", "adjudicated")}
