import polars as pl
from hypothesis import given, settings
from hypothesis import strategies as st

from pipeline.duplicates.sketches import find_earliest


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.lists(st.none() | st.text("ab", max_size=2), max_size=40))
def test_each_value_points_at_its_first_place(values):
    assert find_earliest(pl.Series(values, dtype=pl.String)).tolist() == list(map(values.index, values))
