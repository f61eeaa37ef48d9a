import sys
import time
from email.utils import formatdate

import httpx
import pytest

from pipeline.util.http_errors import read_retry_after

WAITS = {
    "seconds": ("7", 7),
    "a_fraction": ("0.25", 0.25),
    "a_past_date": ("Wed, 21 Oct 2015 07:28:00 GMT", 0),
    "negative": ("-5", 0),
    "words": ("soon", 0),
    "empty": ("", 0),
    "endless": ("9" * 400, sys.maxsize),
}


@pytest.mark.parametrize(("header", "seconds"), WAITS.values(), ids=WAITS.keys())
def test_a_wait_is_a_finite_number_of_seconds(header, seconds):
    assert read_retry_after(httpx.Headers({"Retry-After": header})) == seconds


def test_a_date_is_counted_from_now():
    assert 50 < read_retry_after({"retry-after": formatdate(time.time() + 60, usegmt=True)}) <= 60
