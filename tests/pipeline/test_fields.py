import polars as pl
from hypothesis import given, settings
from hypothesis import strategies as st

from pipeline.tables.fields import find_options


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.lists(st.none() | st.lists(st.sampled_from(["a", "b", "ab", None]), max_size=3), max_size=8))
def test_a_found_option_names_its_own_row_among_empty_and_missing_lists(lists):
    items = pl.DataFrame({"options": lists}, {"options": pl.List(pl.String)})

    expected = [(row, text) for row, texts in enumerate(lists) for text in texts or () if text and "a" in text]
    assert find_options(items, "a").rows() == expected
