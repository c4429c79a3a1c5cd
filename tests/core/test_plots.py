from xml.etree import ElementTree

import pytest

from reasoning_core.core.plots import Mark, Panel, dot_plot
from reasoning_core.publish.figures import Figures
from reasoning_core.publish.plots import plot_levels


def texts(svg):
    """Where each text stands, from the left."""
    return {text.text: float(text.get("x")) for text in ElementTree.fromstring(svg).findall("{*}text")}


def dots(svg):
    return [float(dot.get("cx")) for dot in ElementTree.fromstring(svg).findall("{*}circle")]


@pytest.mark.parametrize(
    ("value", "axis", "tick"),
    [
        (40, {"covers": (0, 100)}, "40"),
        (-2, {"covers": (-4, 1)}, "-2"),
        (3000, {"covers": (0, 5000)}, "3k"),
        (10, {"covers": (0.5, 2000), "logarithmic": True}, "10"),
        (1, {"logarithmic": True}, "1"),
        (0, {}, "0"),
    ],
)
def test_a_dot_stands_at_its_value(value, axis, tick):
    svg = dot_plot("title", ["row"], [Panel("panel", {"row": [Mark(value)]}, **axis)])
    assert dots(svg) == [texts(svg)[tick]]


def test_a_logarithmic_axis_gives_each_power_the_same_room_and_reaches_the_goal():
    svg = dot_plot("title", ["row"], [Panel("panel", {"row": [Mark(100)]}, logarithmic=True, goal=1)])
    at = texts(svg)
    assert at["10"] - at["1"] == at["100"] - at["10"] > 0
    assert float(ElementTree.fromstring(svg).findall("{*}path")[-1].get("d")[1:].split()[0]) == at["1"]


def test_names_stay_text():
    name = '</text><a href="x">&amp;'
    given = f"{name}\0\n\ud800"
    svg = dot_plot(given, [given], [Panel(given, {given: [Mark(1)]})], [given])
    root = ElementTree.fromstring(svg.encode())
    assert [element.text for element in root.iter()].count(name) == 5
    assert root.find(".//{*}a") is None


def test_a_card_plots_only_what_was_measured():
    svg = plot_levels({"0": Figures(rows=2, depth=8, prompt_length=500), "1.5": Figures()})
    at = texts(svg)
    assert "level 0" in at and not {"level 1.5", "trace characters"} & set(at)
    assert dots(svg) == [at["4"], at["250"]]
    assert dots(plot_levels({})) == []
