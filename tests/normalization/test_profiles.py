import pytest

from normalization.profiles import load_profile
from schemas.errors import UserError


@pytest.mark.parametrize(("name", "profile"), [("urdu", "urdu"), ("UR", "urdu"), ("kk", "kazakh"), ("ru", "kazakh")])
def test_a_shipped_profile_is_found_by_name_or_language(name, profile):
    assert load_profile(name).name == profile


def test_a_file_can_change_one_thing_in_a_shipped_profile_of_the_same_name(tmp_path):
    (tmp_path / "urdu.toml").write_text('include = ["urdu.toml"]\ndev_items = 2')

    assert load_profile("urdu.toml", tmp_path) == load_profile("urdu").model_copy(update={"dev_items": 2})


def test_an_include_loop_is_refused(tmp_path):
    (tmp_path / "a.toml").write_text('include = ["b.toml"]')
    (tmp_path / "b.toml").write_text('include = ["a.toml"]')

    with pytest.raises(UserError, match="includes itself"):
        load_profile("a.toml", tmp_path)
