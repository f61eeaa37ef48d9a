import signal
import subprocess
import sys
from concurrent.futures import Future

import pytest

from pipeline.util.waiting import await_any, await_each, await_result
from tests.helpers import ROOT

# Each waits for work that does not end by itself.
WAITS = {
    "any": "waiting.await_any([Future()])",
    "any_for_long": "waiting.await_any([Future()], 600)",
    "each": "list(waiting.await_each([Future()]))",
    "page_work": "list(map_units(Mock(submit=lambda *_: Future()), print, [1]))",
    "a_service_that_asks_for_a_pause": (
        "from pipeline.models.interrupts import run_until_stopped\n"
        "run_until_stopped(lambda stop: (interrupt(), stop.wait(500)), print)"
    ),
}
START = """
import signal, threading
from concurrent.futures import Future
from unittest.mock import Mock
import polars
from pipeline.util import waiting
from pipeline.pages.workers import map_units

def interrupt():
    threading.Timer(0.3, signal.pthread_kill, (threading.main_thread().ident, signal.SIGINT)).start()
"""


@pytest.mark.system
@pytest.mark.parametrize("wait", WAITS.values(), ids=WAITS.keys())
def test_ctrl_c_ends_a_wait_with_polars_loaded(wait):
    code = START + ("" if "interrupt()" in wait else "interrupt()\n") + wait
    done = subprocess.run([sys.executable, "-c", code], cwd=ROOT, capture_output=True, timeout=30)

    assert done.returncode == -signal.SIGINT, done.stderr


def test_finished_work_is_handed_over_and_the_rest_is_not():
    slow, quick = Future(), Future()
    assert await_any([slow, quick], 0.01) == await_any([]) == set()

    quick.set_result("done")
    each = await_each([slow, quick])
    assert (await_any([slow, quick]), next(each), await_result(quick)) == ({quick}, quick, "done")

    slow.cancel()
    assert list(each) == [slow]
