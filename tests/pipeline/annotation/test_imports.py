import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipeline.annotation.imports import sync_votes
from pipeline.annotation.store.connection import open_store, put_row
from pipeline.project import open_project
from schemas.errors import UserError
from tests.helpers import write_jsonl
from tests.pipeline.annotation.team import query, write_project

HEADER = "batch,source,source_id,first,second\n"
SEATS = HEADER + "b,exam,007,علی,sara\n"
VOTE = {"batch": "b", "source": "exam", "source_id": "007", "annotator": "sara", "choice": "A"}


def sync(folder, seats=SEATS, votes=()):
    write_project(folder, {"exam": []}, 'assignments = "seats.csv"\nvotes = "votes.jsonl"')
    (folder / "seats.csv").write_bytes(seats if isinstance(seats, bytes) else seats.encode())
    write_jsonl(folder / "votes.jsonl", votes)
    return sync_votes(open_project(folder))


FORMS = {
    "plain": SEATS,
    "semicolons_and_crlf": SEATS.replace(",", ";").replace("\n", "\r\n"),
    "excel_unicode_text": SEATS.replace(",", "\t").encode("utf-16"),
    "byte_order_mark": SEATS.encode("utf-8-sig"),
    "title_and_empty_rows": "Spring round,,\n\n" + SEATS + ",,,,\n",
    "typed_header": 'Second, First ,Source ID,Note,Source,BATCH\nsara, علی, "007",x,exam,b',
    "joined_files": SEATS + SEATS,
}


@pytest.mark.parametrize("seats", FORMS.values(), ids=FORMS)
def test_assignments_are_read_as_people_save_them(tmp_path, seats):
    sync(tmp_path, seats)

    rows = query(tmp_path, "SELECT copy, batch, first, second FROM assignments")
    assert rows == [{"copy": "exam:007", "batch": "b", "first": "علی", "second": "sara"}]


FAULTS = {
    "empty": ("", 'needs one column "batch"'),
    "lost_column": (SEATS.replace("second", "other"), 'needs one column "second"'),
    "short_row": (SEATS + "b,exam,8,ali\n", 'line 3: its "second" is empty'),
    "both_seats": (HEADER + "b,exam,1,ali,ali", "line 2: one annotator has both seats"),
    "twice": (SEATS + "c,exam,007,ali,sara", "line 3: an earlier line"),
    "code_page": (SEATS.replace("علی", "Олга").encode("cp1251"), "not UTF-8"),
}


@pytest.mark.parametrize(("seats", "sentence"), FAULTS.values(), ids=FAULTS)
def test_a_broken_assignments_file_is_explained(tmp_path, seats, sentence):
    with pytest.raises(UserError, match=sentence):
        sync(tmp_path, seats)


@given(st.text(alphabet='ab,;"\n\r\x00 ', max_size=40))
def test_any_text_is_read_or_refused(tmp_path, text):
    try:
        sync(tmp_path, HEADER + text)
    except UserError as error:
        assert "seats.csv" in str(error)
    assert query(tmp_path, "SELECT * FROM assignments WHERE first = second OR '' IN (batch, first, second)") == []


def test_the_store_mirrors_the_votes_file(tmp_path):
    strays = [VOTE | {"batch": "c"}, VOTE | {"annotator": "omar"}, VOTE | {"source_id": 7}]
    shuffled = VOTE | {"digest": "d", "positions": [1, 0]}
    choices = "SELECT choice FROM votes"

    assert sync(tmp_path, votes=[VOTE, *strays, VOTE | {"choice": " b"}, shuffled]) == [2, 3, 4, 6]
    assert query(tmp_path, choices) == [{"choice": "B"}]
    sync(tmp_path, votes=[VOTE])
    assert query(tmp_path, choices) == [{"choice": "A"}]
    sync(tmp_path)
    assert query(tmp_path, choices) == []


def test_files_never_displace_a_vote_cast_in_the_app(tmp_path):
    sync(tmp_path, votes=[VOTE])
    with open_store(open_project(tmp_path), write=True) as store:
        put_row(store, "votes", {"copy": "exam:007", "annotator": "sara", "choice": "D", "flagged": False})

    sync(tmp_path, SEATS.replace("علی", "ali"), [VOTE | {"choice": "B"}])
    sync(tmp_path, SEATS.replace("sara", "omar"))

    rows = query(tmp_path, "SELECT first, second, choice FROM assignments JOIN votes USING (copy)")
    assert rows == [{"first": "ali", "second": "sara", "choice": "D"}]
