"""Every adapter reads the same keys in the same way."""

import json

import pymupdf
import pytest

from pipeline.sources import bank, table
from pipeline.sources.rows import Rejected
from schemas.errors import UserError
from tests.helpers import KAZAKH
from tests.pipeline.sources.test_site import read as read_page
from tests.reading import read_content
from tests.sites import write_project

VE = "\N{CYRILLIC CAPITAL LETTER VE}"
CYRILLIC, LIKE_LATIN = f"АБ{VE}Г", f"А{VE}\N{CYRILLIC CAPITAL LETTER ES}Д"
# Labels, keys, and each key's position, or "?" where its row is dropped. None: the `letters` setting is asked for.
CASES = {
    "latin_slip": (CYRILLIC, "B" + CYRILLIC, "20123"),
    "latin_slip_beside_one_key": (CYRILLIC, "BБ", "21"),
    "latin_may_stand_for_the_second": (CYRILLIC, f"B{VE}Г", "?23"),
    "small_latin_looks_like_neither": (CYRILLIC, "bБГ", "?13"),
    "latin_alone": (CYRILLIC, "AB", "0?"),
    "latin_throughout": (CYRILLIC, "ABCD", "0123"),
    "two_typists": (CYRILLIC, f"BD{VE}БГ", "?3213"),
    "cyrillic_slip": ("ABCD", f"{VE}ABCD", "10123"),
    "cyrillic_throughout": ("ABCD", CYRILLIC, "0123"),
    "latin_slip_under_latin_labels": ("ABCD", "B" + CYRILLIC, "?0123"),
    "stray_cyrillic": ("ABCD", "ABCDГ", "01233"),
    "lookalikes_under_latin_labels": ("ABCD", LIKE_LATIN, "0123"),
    "latin_under_lookalikes": (LIKE_LATIN, "B" + LIKE_LATIN, "10123"),
    "kazakh": (f"АӘБ{VE}", "BӘБ", "312"),
    "cyrillic_alone": ("ABCD", VE, None),
    "both_under_latin_labels": ("ABCD", f"{VE}БГCD", None),
    "lookalikes_under_cyrillic_labels": (CYRILLIC, LIKE_LATIN, None),
}


def list_positions(rows):
    assert all("Latin letter" in detail for detail in rows["detail"].drop_nulls())
    return "".join("?" if reason else str(answer) for answer, reason in rows.select("answer", "reason").rows())


def read_table(folder, labels, keys, **settings):
    lines = [f"Вопрос;{';'.join(labels)};Ответ", *(f"q;w;x;y;z;{key}" for key in keys)]
    return list_positions(read_content(table, folder, "a.csv", "\n".join(lines), **settings))


def read_bank(folder, labels, keys, **settings):
    options = "".join(f"{label}) {text}\n" for label, text in zip(labels, "wxyz", strict=True))
    text = "".join(f"q\n{options}Ответ: {key}\n\n" for key in keys)
    rows = read_content(bank, folder, "a.txt", text, **settings)
    if remark := rows["remark"][0]:
        raise UserError(remark)
    return list_positions(rows)


def read_site(_, labels, keys, **settings):
    options = "".join(f"<li>{label}) {text}</li>" for label, text in zip(labels, "wxyz", strict=True))
    page, warnings = "".join(f"<h3>q</h3><ul>{options}</ul><p>Ответ: {key}</p>" for key in keys), []
    found = read_page(page, KAZAKH, warnings, selectors={"question": "h3", "options": "li", "answer": "p"}, **settings)
    if warnings:
        raise UserError(warnings[0])
    return "".join("?" if isinstance(entry, Rejected) else str(*entry.marked) for entry in found)


READERS = pytest.mark.parametrize("read", [read_table, read_bank, read_site])


@READERS
@pytest.mark.parametrize(("labels", "keys", "positions"), CASES.values(), ids=CASES)
def test_labels_and_other_keys_decide(tmp_path, read, labels, keys, positions):
    if positions:
        assert read(tmp_path, labels, keys) == positions
    else:
        with pytest.raises(UserError, match="set letters = "):
            read(tmp_path, labels, keys)


@READERS
def test_the_setting_decides(tmp_path, read):
    assert read(tmp_path, "ABCD", VE + "D", letters=CYRILLIC) == "23"
    assert read(tmp_path, "ABCD", VE + "D", letters=LIKE_LATIN) == "13"


def test_each_part_of_a_bank_keeps_its_own_alphabet(tmp_path):
    text = f"q\nA) w\nB) x\nC) y\nANSWER: B\nq\nА) w\nБ) x\n{VE}) y\nANSWER: Б\n"

    assert list_positions(read_content(bank, tmp_path, "a.txt", text)) == "11"


def test_an_unclear_key_on_a_site_never_becomes_the_first_option():
    page, selectors = (
        f"<h3>q</h3><ul>{'<li>w</li>' * 4}</ul><p>{VE}</p>",
        {"question": "h3", "options": "li", "answer": "p"},
    )

    (found,) = read_page(page, KAZAKH, selectors=selectors, answer="first")

    assert isinstance(found, Rejected) and "set letters" in found.detail


ORGANS = ("сердце", "печень", "почка", "лёгкое")
# A key as written, and the letter that it gives. None: the row must not go on with a key, not even the first option.
SPELLINGS = {
    **dict.fromkeys(("Б", "б", "(Б)", "Б)", "Б.", "вариант Б", "печень", "Печень.", "Б. печень", "Б) печень"), "B"),
    **dict.fromkeys(("Б - печень", "Б (печень)"), "B"),
    **dict.fromkeys(("Б, Г", "Б и Г", "Б) печень, Г) лёгкое", "Б) почка", "Д", "мозг", "не Б", "?")),
    **{"А": "A", VE: "C", "Г": "D"},
}
STEMS = [f"Какой орган описан в задаче номер {number}?" for number in range(1, len(SPELLINGS) + 1)]
LABELLED = [f"{label}) {text}" for label, text in zip(CYRILLIC, ORGANS, strict=True)]
BLOCKS = [
    [f"{number}. {stem}", *LABELLED, f"Ответ: {key}"]
    for number, (stem, key) in enumerate(zip(STEMS, SPELLINGS, strict=True), 1)
]


def write_table(folder):
    rows = [{"question": stem, "options": LABELLED, "answer": key} for stem, key in zip(STEMS, SPELLINGS, strict=True)]
    (folder / "a.json").write_text(json.dumps(rows))
    return {"path": "a.json"}


def write_bank(folder):
    (folder / "a.txt").write_text("\n\n".join(map("\n".join, BLOCKS)), encoding="utf-8")
    return {"path": "a.txt"}


def write_site(folder):
    blocks = (f"<h3>{stem}</h3><ul><li>{'<li>'.join(options)}</ul><p>{key}</p>" for stem, *options, key in BLOCKS)
    (folder / "a.html").write_text("<meta charset=utf-8>" + "".join(blocks), encoding="utf-8")
    return {"path": "a.html", "selectors": {"question": "h3", "options": "li", "answer": "p"}}


def write_pdf(folder):
    with pymupdf.open() as pdf:
        for start in range(0, len(BLOCKS), 4):
            lines = (f"<p>{line}</p>" for block in BLOCKS[start : start + 4] for line in block)
            pdf.new_page().insert_htmlbox((50, 50, 550, 800), "".join(lines))
        pdf.save(folder / "a.pdf")
    return {"path": "a.pdf"}


WRITERS = {"table": write_table, "hub": write_table, "bank": write_bank, "site": write_site, "pdf": write_pdf}


@pytest.mark.parametrize("first", [{}, {"answer": "first"}], ids=["plain", "first"])
@pytest.mark.parametrize("adapter", WRITERS)
def test_every_spelling_of_a_key(tmp_path, imtihan, adapter, first):
    write_project(tmp_path, {"adapter": adapter} | WRITERS[adapter](tmp_path) | first, profile="kazakh")

    ran = imtihan("source", "try", tmp_path, "s", "--json")

    found = {row["question"]: row["answer"] for row in map(json.loads, ran.out.splitlines())}
    assert dict(zip(SPELLINGS, map(found.get, STEMS), strict=True)) == SPELLINGS
    # None of them is left as a question that merely has no key.
    keyless = sum(key is None for key in found.values())
    assert f"{keyless} to be rejected" in ran.err
