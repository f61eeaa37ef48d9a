"""A source that is saved in another style has new copies, and what spoke against their keys must still hold them."""

import pytest

from tests.projects import VOTES, make_sum


@pytest.mark.parametrize("restyle", [str.upper, "{}۔".format, "<p>{}</p>".format], ids=["case", "stop", "tags"])
def test_a_disputed_key_stays_held(trial, restyle):
    row = make_sum(1, options=["5 kg", "7 cm", "9 mm", "2 km"])
    trial.write(VOTES, verify=["bank"], bank=[row, make_sum(2)]).vote({"bank:1": "AA", "bank:2": "BB"}).build()
    assert trial.fates["bank:1"] == "key_disputed"

    trial.write(VOTES, moved=[row | {"options": [*map(restyle, row["options"])]}, make_sum(2)]).build()

    assert list(trial.items) == ["bank:2"]
