import json
import re
import sys
from pathlib import Path

import numpy as np
import pytest
from pytest import approx

import tuiplay
from tests.worlds.test_files import load
from tuiplay import worlds
from tuiplay.rules.shell import command_for
from tuiplay.worlds import loading

POND = "....\n.#H.\nSCCG\n"


def value(world):
    return tuiplay.solve(world).start_value


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("cliff,step_reward=-2", -26),
        ("Cliff, Goal-Reward = 10", -2),
        ("cliff,gamma=0.5", -2 + 0.5**12),
        ("windy,moves=king", -7),
        ("windy,wind=[0,0,0,0,0,0,0,0,0,0]", -7),
        ("frozen-lake,slip=0,gamma=1,goal_reward=3", 3),
        ("frozen-lake,slip=0,hole_reward=2", 2 * 0.99),
        ("max-bias,start=B", -0.1),
    ],
)
def test_an_option_changes_the_world(name, expected):
    assert value(name) == approx(expected)


def test_options_give_what_a_file_would():
    slippery = tuiplay.solve("cliff-slippery").q
    assert np.array_equal(tuiplay.solve("cliff,slip=2/3").q, slippery)
    assert value("cliff") == approx(-13)
    load('map = "SkG"\n[tiles.K]\nReward = -3\n[settings]\nMax-Steps = 9', "own.toml")
    world = tuiplay.load_world("own.toml,k_reward=-7,max_steps=4")
    assert (value(world), world.defaults) == (approx(-8), {"max_steps": 4})


def test_a_small_letter_is_not_taken_for_the_goal():
    load('map = "SgG"\ntiles.g.reward = -5', "own.toml")
    assert value("own.toml,goal_reward=2") == approx(-3)
    assert value("own.toml,g_reward=-2") == approx(-3)
    load('map = "s.g"\ntiles.g = { reward = 5, noise = 1 }', "small.toml")
    assert value("small.toml,goal_reward=2") == approx(1)
    assert tuiplay.load_world("small.toml,goal_reward=2").mdp.noisy


def test_commas_in_the_names_of_files():
    load(POND, "pond, small.txt")
    load("S.G", "a,slip=1.txt")
    assert value("pond, small.txt,step_reward=-2") == approx(-14)
    assert value("a,slip=1.txt") == value(Path("a,slip=1.txt")) == approx(-2)


@pytest.mark.parametrize(
    ("name", "words"),
    [
        (
            "cliff,slipp=0.1",
            "cliff: unknown option 'slipp' (did you mean slip?): choose from slip,",
        ),
        ("cliff,hole_reward=1", "unknown option 'hole_reward'"),
        ("trader,slip=0.1", "unknown option 'slip'"),
        ("cliff,slip=2", "cliff: slip must be a number from 0 to 1, not 2"),
        ("cliff,slip=nan", "slip must be a number"),
        ("cliff,slip=0,1", "write decimals with a point"),
        ("cliff,slip", "name=value, not 'slip'"),
        ("cliff,slip=0,slip=1", "given twice"),
        ("cliff,max_steps=0", "max_steps must be a whole number"),
        ("cliff,epsilon=0.2", "epsilon is a setting, not an option"),
        ("cliff,gusts=0.5", "gusts need a wind"),
        ("clif,slip=0.1", "unknown world 'clif' (did you mean cliff?)"),
        ("cliff,windy", "repeat the flag"),
        ("gone.txt,slip=0.1", "cannot read gone.txt:"),
    ],
)
def test_a_bad_option_gets_one_line(name, words):
    with pytest.raises(ValueError, match=re.escape(words)):
        tuiplay.load_world(name)


def test_the_name_repeats_the_run(cli):
    status, out, _ = cli(
        "run --world cliff --world cliff,slip=0.2,max-steps=30 --episodes 5 --json"
    )
    usual, varied = json.loads(out)["results"]
    assert (status, varied["settings"]["world"]) == (0, "cliff,slip=0.2,max_steps=30")
    again = tuiplay.run(**varied["settings"], episodes=5)
    assert again.mean_returns.tolist() == varied["mean_returns"] != usual["mean_returns"]

    tuiplay.Simulation("cliff,slip=0.2").save("slip.tuiplay")
    setup = tuiplay.Simulation.load("slip.tuiplay").setup
    assert (setup.world.grid.slip, setup.world.title) == (0.2, "Cliff walking, slip=0.2")
    assert "cliff,slip=0.2" in command_for([setup], setup.world.name, 5)


def test_out_does_not_overwrite_a_world_with_options(cli):
    load(POND, "pond.csv")
    assert "would overwrite" in cli("run --world pond.csv,slip=0.1 --out pond.csv")[2]


CORRIDOR = """
from tuiplay.engine.core.settings import Setting

OPTIONS = [Setting("cells", 3, "cells", "Its length.", 2, 100)]

def spec(cells):
    return {"title": "Corridor", "map": "S" + "." * (cells - 2) + "G"}
"""


def test_a_computed_built_in_is_one_file(monkeypatch, tmp_path):
    from tuiplay.worlds import built_in

    (tmp_path / "long_corridor.py").write_text(CORRIDOR)
    files = worlds.built_in_files(tmp_path)
    monkeypatch.setattr(built_in, "__path__", [str(tmp_path)])
    monkeypatch.setattr(loading, "FILES", files)
    monkeypatch.setattr(loading, "NAMES", tuple(files))
    assert (value("long-corridor"), value("long-corridor,cells=8")) == approx((-2, -7))
    assert tuiplay.load_world("long-corridor,max_steps=5").defaults == {"max_steps": 5}
    with pytest.raises(ValueError, match="long-corridor: cells must be a whole number from 2"):
        tuiplay.load_world("long-corridor,cells=2.5")
    del sys.modules["tuiplay.worlds.built_in.long_corridor"]
