from functools import cache

import pytest

from normalization.labels import Labeller
from pipeline.models import pace
from pipeline.pages import workers
from tests.helpers import KAZAKH, URDU
from tests.papers import Papers, Reader
from tests.standins.claude import Claude


@cache
def make_labeller(urdu):
    return Labeller((URDU if urdu else KAZAKH).labels)


@pytest.fixture(autouse=True)
def hurry(monkeypatch):
    """Pauses are short, and the labellers and the processes that open PDFs live on from test to test."""
    monkeypatch.setattr(pace, "FIRST_PAUSE", 0.001)
    monkeypatch.setattr(workers, "stop_children", lambda: None)
    monkeypatch.setattr("normalization.labels.Labeller", lambda labels, _: make_labeller(labels == URDU.labels))


@pytest.fixture
def papers(tmp_path):
    return Papers(tmp_path).configure()


@pytest.fixture
def reader():
    return Reader()


@pytest.fixture
def claude(reader, monkeypatch):
    with Claude(reader) as server:
        for name, value in server.env.items():
            monkeypatch.setenv(name, value)
        yield server
