import math

import numpy as np
import pytest

import tuiplay
from tuiplay.engine.core.algorithm import COMMON, built_in, built_in_settings


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"alpha": 0}, r"in \(0, 1\]"),
        ({"epsilon": 1.5}, r"in \[0, 1\]"),
        ({"gamma": math.nan}, "not nan"),
        ({"gamma": "0,1"}, "with a point"),
        ({"alpha": True}, "must be a number"),
        ({"alpha": None}, "must be a number"),
        ({"seed": -1}, "whole number"),
        ({"max_steps": 2.5}, "whole number"),
        ({"initial_q": math.inf}, "must be a number"),
        ({"epsilon_schedule": "fast"}, "constant, inverse"),
        ({"algo": "sarsaa"}, "did you mean sarsa"),
        ({"world": "clif"}, "did you mean cliff"),
        ({"alpah": 1}, "did you mean alpha"),
        ({"n": 3}, "not used by sarsa: it is for n-step-sarsa, .*tree-backup"),
        ({"temperature": 2}, "needs exploration softmax"),
        ({"epsilon_decay": 0.9}, "epsilon_schedule exponential"),
    ],
)
@pytest.mark.parametrize("entry", ["run", "Simulation"])
def test_bad_values_name_the_valid_ones(entry, settings, words):
    with pytest.raises(ValueError, match=words):
        getattr(tuiplay, entry)(**settings)


def test_names_and_numbers_as_people_give_them():
    sim = tuiplay.Simulation(
        "Frozen Lake", "N_step SARSA", n=np.int64(3), alpha="0.25", max_steps="1e3"
    )
    assert (sim.settings.n, sim.settings.alpha, sim.settings.max_steps) == (3, 0.25, 1000)


def test_only_what_was_given_overrides_a_worlds_defaults():
    assert tuiplay.Simulation("maze").settings.gamma == 0.95
    assert tuiplay.Simulation("maze", gamma=1).settings.gamma == 1


@pytest.mark.parametrize(
    ("algo", "own"),
    [
        ("sarsa", []),
        ("monte-carlo", []),
        ("double-q", []),
        ("expected-sarsa", ["target_epsilon"]),
        ("tree-backup", ["n"]),
        ("q-lambda", ["lam", "trace"]),
        ("dyna-q", ["planning_steps"]),
        ("dyna-q-plus", ["planning_steps", "kappa"]),
    ],
)
def test_own_settings_are_declared(algo, own):
    assert [name for name in built_in(algo).settings if name not in COMMON] == own


def test_every_slider_stop_is_valid():
    for setting in built_in_settings().values():
        assert [setting.parse(stop) for stop in setting.stops] == sorted(setting.stops)


@pytest.mark.parametrize(
    ("typed", "wanted"),
    [
        ("lr", "alpha"),
        ("lamda", "lam"),
        ("discount", "gamma"),
        ("workers", "jobs"),
        ("render", ""),
        ("alfa", "alpha"),
    ],
)
def test_a_suggestion_is_right_or_absent(typed, wanted):
    with pytest.raises(ValueError, match="unknown setting") as caught:
        tuiplay.run(**{typed: 1})
    assert str(caught.value).partition("did you mean ")[2].partition("?")[0] == wanted
