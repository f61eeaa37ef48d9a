"""Drive an installed Firefox through WebDriver BiDi. Playwright can drive only its own build."""

import json
import subprocess
import time
from contextlib import contextmanager
from itertools import count

from websockets.sync.client import connect

from tests.helpers import find_free_port

BACKSPACE, ENTER, CONTROL = "\ue003", "\ue007", "\ue009"


class Firefox:
    def __init__(self, connection):
        self.connection, self.numbers = connection, count()
        self.call("session.new", capabilities={})
        self.tab = self.call("browsingContext.create", type="tab")["context"]

    def call(self, method, **params):
        number = next(self.numbers)
        self.connection.send(json.dumps({"id": number, "method": method, "params": params}))
        while (reply := json.loads(self.connection.recv(60))).get("id") != number:
            pass
        if reply["type"] == "error":
            raise ConnectionError(reply["message"])
        return reply["result"]

    def open(self, url):
        self.call("browsingContext.navigate", context=self.tab, url=url, wait="complete")

    def evaluate(self, script):
        reply = self.call("script.evaluate", expression=script, target={"context": self.tab}, awaitPromise=True)
        return reply.get("result", {})

    def wait_for(self, selector, text=""):
        """Wait until a visible element has the text and the page takes decisions, and return that element."""
        script = (
            f"!document.body.hasAttribute('data-settling') && [...document.querySelectorAll({json.dumps(selector)})]"
            f".find(one => one.getClientRects().length && one.textContent.includes({json.dumps(text)}))"
        )
        deadline = time.monotonic() + 30
        while time.monotonic() < deadline:
            try:
                if found := self.evaluate(script).get("sharedId"):
                    return {"sharedId": found}
            except ConnectionError:
                pass  # The page is being replaced.
            time.sleep(0.1)
        raise AssertionError(f"No {selector} has {text!r}: {self.evaluate('document.body.innerText')}")

    def click(self, selector, text=""):
        origin = {"type": "element", "element": self.wait_for(selector, text)}
        presses = [{"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp")]
        self._act("pointer", [{"type": "pointerMove", "x": 0, "y": 0, "origin": origin}, *presses])

    def type(self, keys, holding=""):
        presses = [(kind, key) for key in keys for kind in ("keyDown", "keyUp")]
        presses = [*(("keyDown", key) for key in holding), *presses, *(("keyUp", key) for key in holding)]
        self._act("key", [{"type": kind, "value": key} for kind, key in presses])

    def _act(self, kind, actions):
        self.call("input.performActions", context=self.tab, actions=[{"type": kind, "id": kind, "actions": actions}])


@contextmanager
def start_firefox(program, profile):
    profile.mkdir()
    port = find_free_port()
    command = [program, "--headless", "--no-remote", "--profile", profile, "--remote-debugging-port", str(port)]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            assert any("WebDriver BiDi listening" in line for line in process.stderr)
            with connect(f"ws://127.0.0.1:{port}/session", proxy=None, max_size=None) as connection:
                yield Firefox(connection)
        finally:
            process.terminate()
