from xml.etree import ElementTree

import pytest

from pipeline.html.charts import Bar, draw_bars


def find(svg, tag):
    return ElementTree.fromstring(svg).findall(f".//{{*}}{tag}")


def test_lengths_are_in_proportion():
    svg = draw_bars([Bar("a", 100), Bar("b", 25), Bar("c", 0)], "Counts")

    full, quarter, nothing = (float(rect.get("width")) for rect in find(svg, "rect"))
    assert (quarter, nothing) == (pytest.approx(full / 4, abs=0.1), 0)


def test_labels_stay_text():
    label = '</text><script>"{0}"&'
    svg = draw_bars([Bar(label, 1234)], label)

    assert [text.text for text in find(svg, "text")] == [label, "1,234"]
    assert ElementTree.fromstring(svg).get("aria-label") == label


def test_an_interval_is_drawn_and_named():
    svg = draw_bars([Bar("physics", 0.5, (0.4, 0.6)), Bar("law", 0.2)], "Accuracy", form="{:.0%}", most=1)

    assert len(find(svg, "path")) == 1
    assert find(svg, "title")[0].text == "physics: 50% (40% to 60%)"


@pytest.mark.parametrize("bars", [[], [Bar("none", 0)]])
def test_nothing_to_show_is_still_a_chart(bars):
    assert len(find(draw_bars(bars, "Empty"), "rect")) == len(bars)
