"""Pickers are grouped, can be searched, and offer what fits the world."""

import pytest

import tuiplay
from tests.ui.driving import playground
from tuiplay.engine.core.algorithm import built_in
from tuiplay.rules.fit import carried, offered
from tuiplay.rules.loading import load_algorithm
from tuiplay.worlds import loading
from tuiplay.worlds.loading import load_world

RULE = """
NEEDS = {!r}

def learn(agent, S, A, R, S2, terminated, truncated):
    pass
"""
ENDLESS = tuiplay.from_table([[[(1.0, 0, 1.0, False)], [(1.0, 0, 0.0, False)]]])


def rule(folder, needs):
    (path := folder / "mine.py").write_text(RULE.format(needs))
    return path


@pytest.mark.parametrize(
    ("need", "world", "words"),
    [
        ("table", "gym:Blackjack-v1", "a table of the world's transitions"),
        ("endings", ENDLESS, "episodes that end"),
        ("one step", "cliff", "episodes of one step"),
    ],
)
def test_a_pair_that_makes_no_sense_names_one_that_does(tmp_path, need, world, words):
    path = rule(tmp_path, (need,))
    for make in (tuiplay.run, tuiplay.Simulation):
        with pytest.raises(ValueError, match=f"needs {words}.*try sarsa there"):
            make(world, path)
    with pytest.raises(ValueError, match=f"needs {words}"):
        tuiplay.Simulation(world).change(algo=path)
    rules = [load_algorithm(path), built_in("sarsa")]
    assert offered(load_world(world), rules) == rules[1:]


def test_a_need_that_is_misspelled_is_named(tmp_path):
    with pytest.raises(ValueError, match="unknown need 'tabel'"):
        tuiplay.run("cliff", rule(tmp_path, ["tabel"]))


def test_the_usual_rule_follows_the_world_and_a_chosen_one_stays():
    cliff, other = load_world("cliff"), load_world({"map": "S.G", "algo": "dyna-q"})
    sarsa, dyna, double = map(built_in, ("sarsa", "dyna-q", "double-q"))
    assert tuiplay.run(other, episodes=1).settings["algo"] == "dyna-q"
    assert carried([sarsa], cliff, other) == [dyna] and carried([dyna], other, cliff) == [sarsa]
    assert carried([double], cliff, other) == [double]


async def test_typing_narrows_a_picker():
    async with playground() as user:
        await user.press("A")
        assert "6 Temporal differences" in user.screen
        await user.press(*"q lam")
        assert "Algorithm: q lam" in user.screen and "Temporal" not in user.screen
        await user.press("enter")
        assert user.sim.setup.algorithm.name == "q-lambda"
        await user.press("w", *"mazz")
        assert "Nothing matches" in user.screen
        await user.press("enter", "backspace", "e", "enter")
        assert user.sim.world.name == "maze"


async def test_the_world_picker_builds_only_what_it_shows_and_solves_it_later():
    async with playground() as user:
        loading._built_in.cache_clear()
        await user.press("w")
        assert loading._built_in.cache_info().currsize == 0
        await user.press(*"random-w")
        await user.until("The exact answer")
        assert ".167" in user.screen and ".833" in user.screen


async def test_a_figure_is_found_by_its_number_or_its_subject():
    async with playground() as user:
        await user.press("3", "enter")
        assert "2 Bandits" in user.screen
        await user.type("5.2")
        assert user.session.bench.preset == "figure-5.2"
        await user.press("enter")
        await user.type("gambler")
        assert user.session.bench.preset == "figure-4.3"
