import shutil

import pytest

from tests.pipeline.annotation.team import Team


@pytest.fixture
def team(built, tmp_path):
    """A copy of the project that the test's module has `built`."""
    return Team(shutil.copytree(built, tmp_path / "project"))


@pytest.fixture
def visit(browser):
    """Open a link in a browser of its own. No page may fail, open a dialog or ask anything of another host."""
    contexts, faults = [], []

    def open_link(link, **options):
        contexts.append(browser.new_context(**options))
        contexts[-1].clock.install()
        page = contexts[-1].new_page()
        page.set_default_timeout(15_000)
        page.on("pageerror", lambda error: faults.append(error))
        page.on("dialog", lambda dialog: (dialog.type == "beforeunload" or faults.append(dialog), dialog.accept()))
        page.on("request", lambda sent: sent.url.startswith(link) or faults.append(sent.url))
        page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        page.goto(link)
        return page

    yield open_link
    for context in contexts:
        context.close()
    assert faults == []


@pytest.fixture(params=["desktop", "phone"])
def device(request):
    """The options of a browser of that size."""
    from tests.pipeline.annotation.app.pages import DESKTOP, PHONE

    return PHONE if request.param == "phone" else DESKTOP
