from pipeline import runner
from pipeline.project import open_project
from tests.standins.claude import KEY


def test_a_key_wakes_the_held_pages_and_is_not_needed_afterwards(papers, claude, monkeypatch):
    papers.add("a.pdf", 1)
    project = open_project(papers.folder)
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    runner.build(project)
    assert runner.build(project) == []

    monkeypatch.setenv("ANTHROPIC_API_KEY", KEY)
    assert runner.build(project)[:2] == ["classify", "extract"]
    assert runner.build(project) == []

    monkeypatch.delenv("ANTHROPIC_API_KEY")
    assert runner.find_outdated(project) is None
