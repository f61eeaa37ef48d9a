"""Random questions, in random layouts, formats and ways of keying, come back with the right key or are held."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pipeline.documents.formats import read_lines
from pipeline.documents.formats.text import split_lines
from pipeline.documents.parser import parse_document
from tests.helpers import KAZAKH
from tests.pipeline.documents.random_banks import make_bank, save_bank


def read_back(bank, folder):
    lines = read_lines(save_bank(bank, folder))
    return lines, parse_document(lines, KAZAKH, keys=split_lines(bank.key_file), first_is_key=bank.first_is_key)


def list_lost_lines(lines, document):
    ranges = [*(part.lines for part in (*document.questions, *document.stretches)), *document.key_lists]
    covered = {index for own in ranges for index in own}
    return [line.text for index, line in enumerate(lines) if index not in covered and re.search(r"\w", line.text)]


@pytest.mark.parametrize("seed", range(40))
def test_a_clean_bank_is_read_whole(tmp_path, seed):
    bank = make_bank(seed, slips=False)

    _, document = read_back(bank, tmp_path)

    assert [(q.doubt or q.stem, q.options, *q.marked) for q in document.questions] == bank.questions


@pytest.mark.parametrize("seed", range(80))
def test_slips_never_give_another_key(tmp_path, seed):
    bank = make_bank(seed, slips=True)
    right = {re.search(r"z\d+x\d+z", stem)[0]: options[key] for stem, options, key in bank.questions}

    lines, document = read_back(bank, tmp_path)

    keyed = [q for q in document.questions if not q.doubt and len(q.marked) == 1]
    assert len(keyed) > len(right) / 4
    for question in keyed:
        assert right[re.search(r"z\d+x\d+z", question.stem)[0]] in question.options[question.marked[0]]
    assert list_lost_lines(lines, document) == []


PIECES = [
    *"\n\n\n\n\t #+-?$*(x1B",
    *("<question>", "<variant>", "<variantright>", "</variant>", "$$$", "\n====", "\n++++", "//", "\n[x] ", "\n• "),
    *("\nA) ", "\nB) ", "\nВ. ", "\nC. ", " B) ", "\nANSWER: ", "\n1. ", "\n2. ", "\n3) ", "\nExplanation:", "word"),
    *("\nAnswers\n", "1-A ", "2-B ", "\n1 2 3\n", "A B C", "\nVariant 1", "\nTopic: ", "\nI. ", "\nII. ", "\ufffc"),
]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=40).map("".join)


@settings(max_examples=300)
@given(TEXTS, st.just("") | TEXTS)
def test_any_text_is_accounted_for(text, keys):
    lines = split_lines(text)

    document = parse_document(lines, KAZAKH, keys=split_lines(keys))

    assert all(0 <= place < len(q.options) for q in document.questions for place in q.marked)
    assert all("</" in text for text in list_lost_lines(lines, document))
