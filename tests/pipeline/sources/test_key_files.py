import pytest

from normalization.profiles import load_profile
from pipeline.documents.formats import read_lines
from pipeline.documents.parser import parse_document
from pipeline.sources.key_files import read_key_file

KEYS = [1, 2, 0, 3, 1]
PAPER = "".join(f"{n}. What is {n} times ten?\nA) {n}\nB) {n}0\nC) {n}00\nD) {n}000\n\n" for n in range(1, 6))
# The file's name, its header, its rows, and whether its keys must be read. The others may be held.
CASES = {
    "numbers_first": ("keys.csv", "Question,Answer", "{n},{letter}", True),
    "letters_first": ("keys.csv", "Answer,Question", "{letter},{n}", True),
    "digits_first": ("keys.csv", "Answer;Question", "{digit};{n}", True),
    "no_header": ("keys.tsv", "", "{letter}\t{n}", True),
    "records": ("keys.jsonl", "", '{{"answer": "{letter}", "question": {n}}}', True),
    "three_columns": ("keys.csv", "Answer,Question,Points", "{letter},{n},2", False),
    "typed": ("keys.txt", "Answers", "{letter}\t{n}", False),
    "typed_with_spaces": ("keys.txt", "Answers", "{letter} {n}", False),
    "markdown": ("keys.md", "| Answer | Question |\n|---|---|", "| {letter} | {n} |", False),
}


@pytest.mark.parametrize(("name", "header", "row", "is_read"), CASES.values(), ids=CASES.keys())
def test_the_order_of_columns_never_shifts_a_key(tmp_path, name, header, row, is_read):
    rows = [row.format(n=n, letter="ABCD"[key], digit=key + 1) for n, key in enumerate(KEYS, 1)]
    (tmp_path / name).write_text("\n".join([header, *rows]))
    (tmp_path / "paper.txt").write_text(PAPER)

    keys = read_key_file(tmp_path / name, tmp_path)
    questions = parse_document(read_lines(tmp_path / "paper.txt"), load_profile("en"), keys=keys).questions

    for question, key in zip(questions, KEYS, strict=True):
        assert question.marked == [key] or (question.doubt and not is_read)
