"""Unsettled text goes to a model, which only points. Its replies are made up."""

from collections import Counter

import pytest

from pipeline.documents.excerpts import check_pointers, cut_excerpts
from pipeline.documents.formats.text import split_lines
from schemas.replies import PointedQuestion
from tests.papers import Papers, make_pdf
from tests.standins.claude import Claude, say

USUAL = "{0}. Сколько будет {0} и {0}?\nА) один\nБ) два\nВ) три\nГ) четыре\nОтвет: Б\n"
ODD = "{0}. Какой город номер {0}?\nОмск\nТомск\nОрск\nКурск\nОтвет: Орск\n"


def write_bank(*odd):
    return "".join((ODD if number in odd else USUAL).format(number) for number in range(1, 9))


def point(request):
    """Point out each question about a town."""
    content = request["messages"][0]["content"]
    lines = (content if isinstance(content, str) else content[-1]["text"]).split("\n")
    starts = [number for number, line in enumerate(lines, 1) if "Какой город" in line]
    found = [{"stem": [at], "options": [[at + n] for n in range(1, 5)], "key_lines": [at + 5]} for at in starts]
    return say({"questions": found})


@pytest.fixture
def calls(monkeypatch):
    made = []
    with Claude(lambda request: made.append(request) or point(request)) as server:
        for name, value in server.env.items():
            monkeypatch.setenv(name, value)
        yield made


def make_project(folder, name, text, ocr=""):
    adapter = "pdf" if name.endswith(".pdf") else "bank"
    source = f'[[sources]]\nname = "s"\nadapter = "{adapter}"\npath = "{name}"'
    (folder / "project.toml").write_text(f'name = "t"\nprofile = "kazakh"\n{source}\n[ocr]\n{ocr}')
    make_pdf(folder / name, text) if adapter == "pdf" else (folder / name).write_text(text, encoding="utf-8")
    return Papers(folder)


def list_towns(project):
    project.read()
    return [(item["options"], item["answer"]) for item in project.questions if "город" in item["question"]]


TOWN = (["Омск", "Томск", "Орск", "Курск"], 2)


@pytest.mark.parametrize("suffix", ["txt", "pdf"])
def test_pointed_lines_become_a_question_and_are_paid_for_once(tmp_path, calls, monkeypatch, imtihan, suffix):
    project = make_project(tmp_path, f"a.{suffix}", write_bank(4))
    imtihan("source", "try", tmp_path, "s")
    with monkeypatch.context() as keyless:
        keyless.delenv("ANTHROPIC_API_KEY")
        assert list_towns(project) == [] and "ANTHROPIC_API_KEY set, a build would ask a model" in project.notes
    assert calls == []

    assert list_towns(project) == [TOWN] and len(project.questions) == 8 and project.read() == []

    monkeypatch.delenv("ANTHROPIC_API_KEY")
    assert list_towns(make_project(tmp_path, f"b.{suffix}", write_bank(4).replace("1 и 1", "1 и 9"))) == [TOWN]
    assert len(calls) == 1 and "image" not in str(calls[0]["messages"])


@pytest.mark.parametrize("suffix", ["txt", "pdf"])
def test_the_cap_leaves_the_rest_to_the_next_build(tmp_path, calls, suffix):
    project = make_project(tmp_path, f"a.{suffix}", write_bank(3, 6), ocr="max_pages = 1")

    assert list_towns(project) == [TOWN] and "max_pages of 1" in project.notes
    assert list_towns(project) == [TOWN, TOWN] and len(calls) == 2 and project.read() == []


POINTERS = {
    "sound": ([1, 2], [[3], [5]], [6], True),
    "drops_a_line_of_the_stem": ([1], [[3], [5]], [], False),
    "reorders_the_options": ([1, 2], [[5], [3]], [], False),
    "uses_a_line_twice": ([1, 2], [[3], [3, 5]], [], False),
    "one_option": ([1, 2], [[3]], [], False),
    "empty_option": ([1, 2], [[3], [], [5]], [], False),
    "outside_the_excerpt": ([1, 2], [[3], [5]], [7], False),
    "line_zero": ([0, 1, 2], [[3], [5]], [], False),
}


@pytest.mark.parametrize(("stem", "options", "key", "is_sound"), POINTERS.values(), ids=POINTERS)
def test_only_sound_pointers_are_used(stem, options, key, is_sound):
    lines = split_lines("Which is\nNOT a gas?\nneon\n----\niron\nAnswer: 2")
    (excerpt,) = cut_excerpts(lines, [range(6)], [False] * 6)
    question = PointedQuestion(stem=stem, options=options, key_lines=key)

    assert bool(list(check_pointers([question], excerpt, lines, Counter()))) == is_sound


def test_a_long_text_is_cut_so_that_a_new_line_changes_few_excerpts():
    def cut(texts):
        return list(cut_excerpts(split_lines("\n".join(texts)), [range(len(texts))], [False] * len(texts)))

    texts = [f"line {number}" for number in range(2000)]
    before, after = cut(texts), cut(["new", *texts])

    assert [at for excerpt in before for at in excerpt.own] == list(range(2000))
    assert len({one.key for one in after} - {one.key for one in before}) <= 3 < len(before)
