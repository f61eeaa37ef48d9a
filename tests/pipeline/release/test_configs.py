import re

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipeline.release.configs import name_config, name_groups
from schemas.errors import UserError

NAMES = {
    ("urdu literature",): "urdu_literature",
    ("Finance, Credit, Insurance", "University", "ru"): "finance_credit_insurance-university-ru",
    ("Biology", None, "kk"): "biology-kk",
    ("Law / Civics [9]",): "law_civics_9_[0-9a-f]{6}",
    ("тарих",): "x_[0-9a-f]{6}",
    ("All",): "all_[0-9a-f]{6}",
    ("con",): "con_[0-9a-f]{6}",
    (None,): "unlabelled",
}


@pytest.mark.parametrize(("labels", "name"), NAMES.items())
def test_a_name_is_readable_where_it_can_be(labels, name):
    assert re.fullmatch(name, name_config(*labels))


@given(st.text(min_size=1, max_size=200))
def test_a_name_is_always_safe(label):
    assert re.fullmatch("[a-z0-9_]{1,60}", name_config(label))


def test_a_name_does_not_depend_on_its_neighbours():
    labels = ["C++", "C#", "C", "C++"]

    names = name_groups(pl.DataFrame({"subdomain": labels}), ["subdomain"]).to_list()

    assert names == [name_config(label) for label in labels]
    assert len(set(names)) == 3


def test_labels_that_would_share_a_folder_are_refused():
    with pytest.raises(UserError, match="differ only in case or spacing"):
        name_groups(pl.DataFrame({"subdomain": ["sea law", "Sea-Law"]}), ["subdomain"])
