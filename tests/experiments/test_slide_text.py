from pathlib import Path

import matplotlib
import numpy as np
import pytest
from matplotlib.mathtext import MathTextParser

import tuiplay
from tuiplay.experiments.chart_data import Chart, RouteMap, Series
from tuiplay.experiments.slides.drawing import SUFFIXES, draw
from tuiplay.worlds.loading import load_world

PLACES = ("title", "across", "up", "series", "level", "mark", "map")


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_no_text_is_ever_mathematics(suffix, monkeypatch):
    monkeypatch.setattr(MathTextParser, "parse", lambda _, text, *__, **___: pytest.fail(text))
    text = {place: rf"{place} $5_^ or $6, \$7" for place in PLACES}
    chart = Chart(
        text["title"],
        text["across"],
        text["up"],
        (Series(text["series"], np.arange(3), np.arange(3) * 1e9),),
        levels=((text["level"], 1),),
        marks=((text["mark"], 1),),
        maps=(RouteMap(text["map"], load_world("cliff").grid, (36, 24), 0),),
    )
    users = {"axes.formatter.use_mathtext": True, "text.usetex": True, "svg.fonttype": "none"}
    with matplotlib.rc_context(users):
        draw(chart, f"slide{suffix}")
    if suffix == ".svg":
        drawn = Path("slide.svg").read_text("utf-8")
        assert all(f"{each}</text>" in drawn for each in text.values())
        assert drawn.count("$") == 3 * len(PLACES)  # So the ticks have none.


def test_there_are_no_ticks_between_episodes():
    figure = tuiplay.run("max-bias", episodes=3).plot()
    assert all(tick.is_integer() for tick in figure.axes[-1].get_xticks())
